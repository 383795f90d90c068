// SPDX-License-Identifier: GPL-2.0-only
/* Global counters and breakpoint slots equal what the live events imply. */
#include "checks/finding.h"

static int64_t legal_surplus(const char *counter)
{
	/* The last decrement waits for a second, again after each new event. */
	if (!compare_text(counter, "perf_sched_count"))
		return 1;
	/* BPF's stack maps and helpers count here too. */
	if (!compare_text(counter, "nr_callchain_events"))
		return UNBOUNDED;
	return 0;
}

static void check_counter(struct pass *pass, const struct counter *counter)
{
	const struct reading reading = {
		.class = GLOBAL_COUNT,
		.object = OBJECT_COUNTER,
		.id = id_of_name(counter->name),
		.record = counter,
		.expected = counter->events,
		.observed = counter->value,
		.above = or_zero(counter->in_flight),
		.below = or_zero(counter->in_flight),
		.tolerance = legal_surplus(counter->name),
		.unseen = !pass->snap->header.census,
	};

	pass_add(pass, &reading);
}

struct breakpoints {
	/* Parallel to the slots records. */
	int64_t *of_cpus, *of_tasks, *of_debugger;
	int64_t on_any_cpu, opening;
};

static int compare_cpu(const void *cpu, const void *slots)
{
	return compare_numbers(*(const int *)cpu,
			       ((const struct slots *)slots)->cpu);
}

/*
 * kgdb keeps disabled breakpoints that own no slot, and reserves one some time
 * before it enables one. Older modules do not say which these are.
 */
static bool is_debuggers_breakpoint(const struct event *event)
{
	if (!event_has_flag(event, "disabled"))
		return false;
	return known(event->slots) ? !event->slots :
				     event->origin == ORIGIN_KERNEL;
}

static void count_breakpoint(const struct snapshot *snap,
			     const struct event *event, struct breakpoints *all)
{
	const struct slots *slots;

	all->opening += event->opening;
	if (compare_text(event->pmu, "breakpoint") != 0)
		return;
	all->on_any_cpu += !known(event->cpu);
	slots = bsearch(&event->cpu, snap->slots.at, snap->slots.count,
			sizeof(*slots), compare_cpu);
	if (slots && known(event->target_tid))
		all->of_tasks[slots - snap->slots.at]++;
	else if (slots && is_debuggers_breakpoint(event))
		all->of_debugger[slots - snap->slots.at]++;
	else if (slots)
		all->of_cpus[slots - snap->slots.at]++;
}

static void check_slots(struct pass *pass)
{
	const struct snapshot *snap = pass->snap;
	struct breakpoints all = {
		.of_cpus = xcalloc(snap->slots.count, sizeof(int64_t)),
		.of_tasks = xcalloc(snap->slots.count, sizeof(int64_t)),
		.of_debugger = xcalloc(snap->slots.count, sizeof(int64_t)),
	};

	for_each(event, snap->events)
		count_breakpoint(snap, event, &all);
	for (size_t i = 0; i < snap->slots.count; i++) {
		const struct slots *slots = &snap->slots.at[i];
		struct reading reading = {
			.class = BREAKPOINT_SLOTS,
			.object = OBJECT_CPU,
			.id = slots->cpu,
			.cause = "cpu_pinned",
			.record = slots,
			.expected = all.of_cpus[i],
			.observed = slots->cpu_pinned,
			.above = slots->churn + all.opening,
			.below = slots->churn,
			/* Each has a slot only while the debugger has set it. */
			.tolerance = all.of_debugger[i],
			.unseen = !snap->header.census,
		};

		pass->debugger_slots += reading.tolerance &&
					reading.observed > reading.expected &&
					!reading_excess(&reading);
		pass_add(pass, &reading);
		reading.tolerance = 0;
		reading.part = 1;
		reading.cause = "task_pinned";
		reading.expected = all.of_tasks[i] + all.on_any_cpu;
		reading.observed = slots->task_pinned;
		pass_add(pass, &reading);
	}
	free(all.of_cpus);
	free(all.of_tasks);
	free(all.of_debugger);
}

void check_globals(struct pass *pass)
{
	for_each(counter, pass->snap->counters)
		check_counter(pass, counter);
	if (pass->snap->slots.count)
		check_slots(pass);
}

void explain_global_count(struct finding *finding)
{
	headline_miscount(finding, finding->subject->name ?: "?", "event");
	detail(finding, "look at", "account_event() and unaccount_event(); %s",
	       finding->excess > 0 ?
		       "the kernel keeps working for events that are gone" :
		       "live events may miss their records");
}

void explain_breakpoint_slots(struct finding *finding)
{
	const struct reading *reading = finding->reading;

	headline_miscount(finding,
			  scratch("%s of CPU %" PRId64, reading->cause,
				  reading->id),
			  "slot");
	detail(finding, "look at",
	       "reserve_bp_slot() and release_bp_slot(), above all on error paths");
}
