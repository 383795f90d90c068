// SPDX-License-Identifier: GPL-2.0-only
/* Rules: global counters and breakpoint slots equal what the live events imply. */
#include "check/rule.h"

/* account_event() and unaccount_event(): one per root that asks for it. */
static struct expectation global_count(const struct counter *counter)
{
	struct expectation events = exactly(counter->events);

	/* The last decrement waits for a second, again after each new event. */
	if (!compare_text(counter->name, "perf_sched_count"))
		events.tolerance = 1;
	/* BPF's stack maps and helpers count here too. */
	if (!compare_text(counter->name, "nr_callchain_events"))
		events.tolerance = UNBOUNDED;
	return events;
}

/*
 * reserve_bp_slot() and release_bp_slot(): one per CPU-wide breakpoint. One of
 * kgdb's has it only from dbg_reserve_bp_slot() to dbg_release_bp_slot().
 */
static struct expectation cpu_slots(const struct slots *slots)
{
	const struct tally *tally = &slots->tally;
	int64_t surplus = slots->cpu_pinned - tally->events;

	return (struct expectation){
		.count = tally->events,
		.tolerance = tally->debugger_breakpoints,
		.gap = surplus > 0 && surplus <= tally->debugger_breakpoints ?
			       GAP_DEBUGGER_SLOTS :
			       NO_GAP,
	};
}

/* reserve_bp_slot() and release_bp_slot(): one per task's breakpoint that can run here. */
static struct expectation task_slots(const struct slots *slots)
{
	return exactly(slots->tally.task_breakpoints);
}

#define RESERVERS \
	"reserve_bp_slot() and release_bp_slot(), above all on error paths"

/* clang-format off */
const struct rule global_rules[] = {
	{ GLOBAL_COUNT, OBJECT_COUNTER, "value", .counter = global_count,
	  .noun = "event", .look_at = "account_event() and unaccount_event()",
	  .if_high = "the kernel keeps working for events that are gone",
	  .if_low = "live events may miss their records" },
	{ BREAKPOINT_SLOTS, OBJECT_CPU, "cpu_pinned", .slots = cpu_slots,
	  .cause = "cpu_pinned", .noun = "slot", .look_at = RESERVERS },
	{ BREAKPOINT_SLOTS, OBJECT_CPU, "task_pinned", .slots = task_slots,
	  .cause = "task_pinned", .noun = "slot", .look_at = RESERVERS },
	{ 0 }
};

/* clang-format on */
