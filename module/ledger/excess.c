// SPDX-License-Identifier: GPL-2.0-only
/* Adds up what contexts, PMU contexts, buffers and events are freed with. */
#include "ledger/excess.h"
#include "ledger/losses.h"

struct pa_excess pa_excess[PA_EXCESS_KINDS];

static void add_excess(enum pa_excess_kind kind, s64 count,
		       const struct pa_actor *actor)
{
	if (!count || count == PA_NONE)
		return;
	pa_lock();
	pa_excess[kind].sum += abs(count);
	pa_excess[kind].actor = *actor;
	pa_unlock();
}

/* @ctx may be a copy; @entry has its address. */
void pa_context_ends(const struct perf_event_context *ctx,
		     const struct pa_entry *entry)
{
	const struct pa_actor *actor = &entry->actor;
	s64 users = pa_context_nr_user(ctx);

	/* Each of these may have left the list without ever being counted. */
	if (users < 0 && users != PA_NONE)
		users = min_t(s64, users + entry->context.late_user_reads, 0);
	add_excess(PA_EXCESS_EVENTS, ctx->nr_events, actor);
	add_excess(PA_EXCESS_STAT, ctx->nr_stat, actor);
	add_excess(PA_EXCESS_USER, users, actor);
	add_excess(PA_EXCESS_ACTIVE, pa_context_nr_active(ctx), actor);
	add_excess(PA_EXCESS_FREQ, ctx->nr_freq, actor);
	add_excess(PA_EXCESS_NO_SWITCH_FAST, pa_context_nr_no_switch_fast(ctx),
		   actor);
	add_excess(PA_EXCESS_PINS, pa_context_pins(ctx), actor);
	add_excess(PA_EXCESS_PMU_CONTEXTS,
		   pa_has_pmu_contexts(ctx, entry->address), actor);
}

void pa_buffer_ends_counting(int aux_mappings)
{
	struct pa_actor actor;

	pa_actor_is_current(&actor);
	add_excess(PA_EXCESS_AUX_MAPPINGS, aux_mappings, &actor);
}

/*
 * The leader's own close resets its count, so it is read when a member goes. A
 * member is in the ledger for longer than in its group, so a higher count is wrong.
 * Older kernels leave the count as it was when they dissolve the group.
 */
void pa_member_ends(struct pa_entry *leader)
{
	const struct perf_event *event = leader->address;
	int surplus = pa_peek(event->nr_siblings) - leader->event.members;

	if (surplus <= 0 || !leader->created_ns || pa_is_damaged() ||
	    pa_peek(event->id) != leader->id ||
	    !(pa_peek(event->attach_state) & PERF_ATTACH_GROUP))
		return;
	add_excess(PA_EXCESS_SIBLINGS, surplus, &leader->actor);
	leader->event.members += surplus;
}

void pa_event_ends_linked(void)
{
	struct pa_actor actor;

	pa_actor_is_current(&actor);
	add_excess(PA_EXCESS_SIBLING_LIST, 1, &actor);
}

/*
 * An open may take the PMU context at any time. Its event then still holds it at
 * the second look, or has moved the generation on.
 */
void pa_pmu_context_ends_counting(const struct perf_event *event)
{
	u64 generation = pa_peek(event->ctx->generation);
	struct pa_pmu_context_view view;
	struct pa_actor actor;
	bool alone;

	smp_rmb(); /* Each read must follow the one before. */
	alone = pa_ends_busy_pmu_context(event);
	smp_rmb(); /* Likewise. */
	pa_view_pmu_context_of(event, &view);
	smp_rmb(); /* Likewise. */
	alone = alone && pa_ends_busy_pmu_context(event);
	smp_rmb(); /* Likewise. */
	if (!alone || pa_peek(event->ctx->generation) != generation)
		return;
	pa_actor_of(&actor, event->hw.target ?: current);
	add_excess(PA_EXCESS_PMU_EVENTS, view.nr_events, &actor);
	add_excess(PA_EXCESS_PMU_FREQ, view.nr_freq, &actor);
}

/*
 * @task is in no handler if it has ended, or if it frees the event. Only
 * perf_pending_task() frees one under a guard, that of the task's own level.
 */
void pa_event_ends_guarded(const struct perf_event *event,
			   const struct task_struct *task)
{
	int level = 0, taken = 0;
	struct pa_actor actor;

	if (task == current)
		level = pa_attr_signal_bit(&event->attr, sigtrap);
	else if (!pa_task_has_ended(task))
		return;
	for (; level < PERF_NR_CONTEXTS; level++)
		taken += !!pa_task_guard(task, level);
	pa_actor_of(&actor, task);
	add_excess(PA_EXCESS_RECURSION, taken, &actor);
}
