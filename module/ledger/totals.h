/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The known events in each of perf's global counts. An update is a call that is
 * allocating or freeing an event. During one, the kernel's count and our total may
 * differ by one. It is the kernel's that is higher, since that rises first and falls
 * last. Each CPU counts for itself, and only a reader adds the CPUs up:
 *
 *	before = pa_updates();
 *	... read the kernel's count and pa_counted() ...
 *	margin = pa_updates().begun - before.ended;
 */
#ifndef PERFAUDIT_LEDGER_TOTALS_H
#define PERFAUDIT_LEDGER_TOTALS_H

#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "compat/symbols.h"

/* One for each scalar count, one for each software event, and one for cgroups. */
#define PA_COUNT_CGROUPS (PA_SYMBOL_SWEVENT_ENABLED + PERF_COUNT_SW_MAX)
#define PA_COUNTS (PA_COUNT_CGROUPS + 1)

/* An update may end on another CPU than it began on. */
struct pa_updates {
	u32 begun, ended;
};

struct pa_totals {
	struct pa_updates updates;
	int counted[PA_COUNTS];
};

DECLARE_PER_CPU(struct pa_totals, pa_totals);

static inline void pa_update_begins(void)
{
	this_cpu_inc(pa_totals.updates.begun);
	smp_wmb(); /* Pairs with pa_updates(). */
}

static inline void pa_update_ends(void)
{
	smp_wmb(); /* Pairs with pa_updates(). */
	this_cpu_inc(pa_totals.updates.ended);
}

/* @counts has a bit for each global count that an event is in. */
static inline void pa_count(u32 counts, int change)
{
	for (; counts; counts &= counts - 1)
		this_cpu_add(pa_totals.counted[__ffs(counts)], change);
}

/* The known events in one count. */
int pa_counted(int count);
struct pa_updates pa_updates(void);

/* The updates that this leaves out show in any churn that is read after it. */
static inline u32 pa_updates_now(void)
{
	struct pa_updates updates = pa_updates();

	return updates.begun - updates.ended;
}

#endif
