/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock of the hooks, which may run in an NMI. */
#ifndef PERFAUDIT_COMPAT_CLOCK_H
#define PERFAUDIT_COMPAT_CLOCK_H

#include <linux/kcsan-checks.h>
#include <linux/ktime.h>

/* KCSAN may take this clock's latch for a race. */
static inline u64 pa_hook_ns(void)
{
	u64 now;

	kcsan_disable_current();
	now = ktime_get_mono_fast_ns();
	kcsan_enable_current();
	return now;
}

#endif
