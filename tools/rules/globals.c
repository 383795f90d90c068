// SPDX-License-Identifier: GPL-2.0-only
/* Rules: global counters and breakpoint slots equal what the live events imply. */
#include "rules/rule.h"

/* account_event() and unaccount_event(): one per root that asks for it. */
static struct expectation global_count(const struct counter *counter)
{
	struct expectation events = exactly(counter->events);

	if (counter->family)
		return NOT_APPLICABLE;
	/* The last decrement waits for a second, again after each new event. */
	if (!compare_text(counter->name, "perf_sched_count"))
		events.tolerance =
			known(counter->postponed) ? counter->postponed : 1;
	/* BPF's stack maps and helpers count here too. */
	if (!compare_text(counter->name, "nr_callchain_events"))
		events.tolerance = UNBOUNDED;
	return events;
}

static struct expectation in_family(const struct counter *counter,
				    const char *family, int64_t count,
				    int64_t tolerance)
{
	if (compare_text(counter->family, family))
		return NOT_APPLICABLE;
	return (struct expectation){ count, .tolerance = tolerance };
}

/* swevent_hlist_get() and swevent_hlist_put(): one per software root, on each CPU. */
static struct expectation hash_users(const struct counter *counter)
{
	return in_family(counter, "hash", counter->events, counter->reported);
}

/*
 * perf_trace_event_reg() and perf_trace_event_unreg(): one per event in its trace
 * event, and one per trace event in use in the total.
 */
static struct expectation trace_users(const struct counter *counter)
{
	return in_family(counter, "trace", counter->events, 0);
}

/* perf_trace_init() and perf_trace_destroy(). Triggers and probes hold some too. */
static struct expectation trace_references(const struct counter *counter)
{
	return in_family(counter, "dynamic", counter->events, UNBOUNDED);
}

/* exclusive_event_init() and exclusive_event_destroy(): one per event. */
static struct expectation exclusive_users(const struct counter *counter)
{
	return in_family(counter, "exclusive", counter->events, 0);
}

/* event_sched_in() and event_sched_out(): one per hardware event that runs. */
static struct expectation running_events(const struct counter *counter)
{
	return in_family(counter, "scheduled", 0, counter->events);
}

/* perf_sched_cb_inc() and perf_sched_cb_dec(): as many as a driver's events need. */
static struct expectation switch_callbacks(const struct counter *counter)
{
	return in_family(counter, "callbacks", 0,
			 counter->events ? UNBOUNDED : 0);
}

/* toggle_bp_slot() moves a CPU's count and its place in the histogram together. */
static struct expectation histogram_slots(const struct counter *counter)
{
	return in_family(counter, "histogram", counter->events, 0);
}

/* Whoever takes a recursion guard or disables a PMU undoes it before returning. */
static struct expectation guards_are_released(const struct counter *counter)
{
	return in_family(counter, "guard", 0, 0);
}

/* All that an object counts has left it by the time that it is freed. */
static struct expectation nothing_is_left(const struct counter *counter)
{
	return in_family(counter, "freed", 0, 0);
}

/* perf_group_detach() takes a member off its leader's count before its last put. */
static struct expectation leader_lets_go(const struct counter *counter)
{
	return in_family(counter, "members", 0, 0);
}

/* perf_remove_from_context() takes an event off its lists before its last put. */
static struct expectation nothing_points_to_it(const struct counter *counter)
{
	return in_family(counter, "linked", 0, 0);
}

/* perf_mmap_close() has seen each AUX mapping go when it drops a buffer's last. */
static struct expectation nothing_is_mapped(const struct counter *counter)
{
	return in_family(counter, "unmapped", 0, 0);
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
		.remark = surplus > 0 && surplus <=
						  tally->debugger_breakpoints ?
				  REMARK_DEBUGGER_SLOTS :
				  NO_REMARK,
	};
}

/* reserve_bp_slot() and release_bp_slot(): one per task's breakpoint that can run here. */
static struct expectation task_slots(const struct slots *slots)
{
	return exactly(slots->tally.task_breakpoints);
}

/* clang-format off */
const struct rule global_rules[] = {
	{ "counter.events", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = global_count },
	{ "cpu.cpu_pinned", BREAKPOINT_SLOTS, OBJECT_CPU, "cpu_pinned",
	  .slots = cpu_slots, .cause = "cpu_pinned" },
	{ "cpu.task_pinned", BREAKPOINT_SLOTS, OBJECT_CPU, "task_pinned",
	  .slots = task_slots, .cause = "task_pinned" },
	{ "counter.hash", GLOBAL_COUNT, OBJECT_COUNTER, "value", .counter = hash_users },
	{ "counter.trace", GLOBAL_COUNT, OBJECT_COUNTER, "value", .counter = trace_users },
	{ "counter.dynamic", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = trace_references },
	{ "counter.exclusive", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = exclusive_users },
	{ "counter.scheduled", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = running_events },
	{ "counter.callbacks", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = switch_callbacks },
	{ "counter.histogram", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = histogram_slots },
	{ "counter.guard", GLOBAL_COUNT, OBJECT_COUNTER, "value",
	  .counter = guards_are_released, .cause = "guard" },
	{ "counter.freed", LIST_COUNT, OBJECT_COUNTER, "value",
	  .counter = nothing_is_left, .cause = "freed" },
	{ "counter.members", LIST_COUNT, OBJECT_COUNTER, "value",
	  .counter = leader_lets_go, .cause = "freed" },
	{ "counter.linked", DANGLING_POINTER, OBJECT_COUNTER, "value",
	  .counter = nothing_points_to_it, .cause = "freed" },
	{ "counter.unmapped", MAPPING_COUNT, OBJECT_COUNTER, "value",
	  .counter = nothing_is_mapped, .cause = "aux_mmap_count" },
	{ 0 }
};

/* clang-format on */
