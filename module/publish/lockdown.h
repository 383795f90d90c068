/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_PUBLISH_LOCKDOWN_H
#define PERFAUDIT_PUBLISH_LOCKDOWN_H

#include <linux/security.h>

/* Confidentiality lockdown forbids probes, since they reveal kernel memory. */
static inline int pa_locked_down(void)
{
	return security_locked_down(LOCKDOWN_KPROBES);
}

#endif
