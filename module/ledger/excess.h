/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What objects still counted when they were freed. A count that is too high is
 * lost with its object, often before any capture, so the hooks add it up.
 */
#ifndef PERFAUDIT_LEDGER_EXCESS_H
#define PERFAUDIT_LEDGER_EXCESS_H

#include "compat/counts.h"
#include "ledger/ledger.h"

enum pa_excess_kind {
	PA_EXCESS_EVENTS,
	PA_EXCESS_STAT,
	PA_EXCESS_USER,
	PA_EXCESS_ACTIVE,
	PA_EXCESS_FREQ,
	PA_EXCESS_NO_SWITCH_FAST,
	PA_EXCESS_PINS,
	PA_EXCESS_PMU_CONTEXTS,
	PA_EXCESS_PMU_EVENTS,
	PA_EXCESS_PMU_FREQ,
	PA_EXCESS_SIBLINGS,
	PA_EXCESS_SIBLING_LIST,
	PA_EXCESS_RECURSION,
	PA_EXCESS_AUX_MAPPINGS,
	PA_EXCESS_KINDS
};

struct pa_excess {
	s64 sum; /* of the magnitudes, since load */
	struct pa_actor actor; /* of the latest such object */
};

/* Under the common lock, which the calls below take if they find anything. */
extern struct pa_excess pa_excess[PA_EXCESS_KINDS];

void pa_context_ends(const struct perf_event_context *ctx,
		     const struct pa_entry *entry);
void pa_buffer_ends_counting(int aux_mappings);
void pa_member_ends(struct pa_entry *leader);
void pa_event_ends_linked(void);
void pa_pmu_context_ends_counting(const struct perf_event *event);
void pa_event_ends_guarded(const struct perf_event *event,
			   const struct task_struct *task);

/* Every close pays for these tests, so the costly checks are behind them. */
static inline void pa_event_ends(const struct perf_event *event)
{
	const struct task_struct *task = event->hw.target ?: current;

	if (unlikely(!list_empty(&event->sibling_list)))
		pa_event_ends_linked();
	if (unlikely(pa_task_recursion(task)))
		pa_event_ends_guarded(event, task);
	if (unlikely(pa_ends_busy_pmu_context(event)))
		pa_pmu_context_ends_counting(event);
}

#endif
