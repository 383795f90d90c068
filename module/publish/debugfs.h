/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's files in debugfs. */
#ifndef PERFAUDIT_PUBLISH_DEBUGFS_H
#define PERFAUDIT_PUBLISH_DEBUGFS_H

#include <linux/security.h>

int pa_debugfs_start(void);
void pa_debugfs_stop(void);

/* Confidentiality lockdown forbids probes, since they reveal kernel memory. */
static inline int pa_locked_down(void)
{
	return security_locked_down(LOCKDOWN_KPROBES);
}

#endif
