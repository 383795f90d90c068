// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creates and releases a kernel counter on a few CPUs, in cycles, and reads each
 * count that it takes part in. A kernel that only counts differently gives the
 * same readings in every cycle. One that leaks gives readings that grow.
 */
#include <linux/delay.h>

#include "compat/sample.h"
#include "ledger/events.h"
#include "ledger/hooks.h"
#include "ledger/losses.h"
#include "ledger/selftest.h"

#define MAX_CPUS 4
/* A warm-up, two to compare, and two more in case others disturb those. */
#define MAX_CYCLES 5
#define CONFIRMING_CYCLES 16

enum count {
	/* The kernel's global counts come first, in the order of pa_symbols. */
	BIRTH_HOOK = PA_SYMBOL_SWEVENT_ENABLED,
	DEATH_HOOK,
	EVENT_REFS,
	CONTEXT_REFS,
	PMU_CONTEXT_REFS,
	/* Other events are in these too, so only our own change is known. */
	CONTEXT_EVENTS,
	PMU_CONTEXT_EVENTS,
	COUNTS
};

static const char *const count_names[COUNTS] = {
	[BIRTH_HOOK] = "hook.birth",
	[DEATH_HOOK] = "hook.death",
	[EVENT_REFS] = "kernel_event.refcount",
	[CONTEXT_REFS] = "cpu_context.refcount",
	[PMU_CONTEXT_REFS] = "cpu_pmu_context.refcount",
	[CONTEXT_EVENTS] = "cpu_context.nr_events",
	[PMU_CONTEXT_EVENTS] = "cpu_pmu_context.nr_events",
};

/* Each count less what we expect of it, with our event and after its release. */
struct reading {
	int with[COUNTS], after[COUNTS];
};

static struct result {
	int objects;
	s64 offset, growth;
	bool settled;
} results[COUNTS];

static void read_shared(const struct perf_event_context *ctx, int ours,
			int *excess)
{
	const struct list_head *cursor = NULL;
	struct pa_pmu_context_view view;
	int i;

	for (i = 0; i < PA_SYMBOL_SWEVENT_ENABLED; i++)
		excess[i] = pa_peek_int(pa_symbols[i]) - pa_counted(i);

	excess[CONTEXT_EVENTS] = pa_peek(ctx->nr_events) - ours;
	excess[CONTEXT_REFS] = pa_peek_int(&ctx->refcount) - 1 -
			       pa_peek(ctx->nr_events);
	for (i = 0; i < PA_MAX_PMU_CONTEXTS &&
		    pa_next_pmu_context(ctx, &cursor, &view);
	     i++) {
		if (view.pmu != pa_sample.pmu)
			continue;
		excess[PMU_CONTEXT_EVENTS] = view.nr_events - ours;
		excess[PMU_CONTEXT_REFS] = view.refcount -
					   PA_CPU_PMU_CONTEXT_REFS -
					   view.nr_events;
	}
}

static bool is_in_ledger(const struct perf_event *event, u64 id)
{
	struct pa_shard *shard = pa_lock_object(PA_EVENT, event);
	bool found = pa_ledger_find_id(PA_EVENT, event, id);

	pa_unlock_shard(shard);
	return found;
}

/* Whoever waited for the context's mutex meanwhile still holds a reference. */
static void give_way(bool slowly)
{
	if (slowly)
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
}

static bool try_counter(int cpu, struct reading *reading, bool slowly)
{
	/* These bits only count; the others allocate or patch the scheduler. */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.mmap = 1,
		.comm = 1,
		.task = 1,
		.namespaces = 1,
		.ksymbol = 1,
		.bpf_event = 1,
		.cgroup = 1,
		.text_poke = 1,
	};
	const struct perf_event_context *ctx;
	struct perf_event *event;
	bool stays;
	u64 id;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event))
		return false;
	id = event->id;
	ctx = event->ctx;
	*reading = (struct reading){};
	give_way(slowly);
	read_shared(ctx, 1, reading->with);
	reading->with[EVENT_REFS] = atomic_long_read(&event->refcount) - 1;
	reading->with[BIRTH_HOOK] = is_in_ledger(event, id) - 1;

	perf_event_release_kernel(event);
	stays = pa_event_is_live(event) && pa_peek(event->id) == id;
	reading->after[EVENT_REFS] = stays;
	reading->with[DEATH_HOOK] = -(!stays && is_in_ledger(event, id));
	give_way(slowly);
	read_shared(ctx, 0, reading->after);
	return true;
}

static int offset_of(const struct reading *reading, int count)
{
	int step = reading->with[count] - reading->after[count];
	bool is_ours = count >= BIRTH_HOOK && count < CONTEXT_EVENTS;

	if (count == EVENT_REFS || (is_ours && !step))
		return reading->with[count];
	return step;
}

/* Keeps the first result on which two cycles agree, or else the last. */
static void compare_cycles(const struct reading *before,
			   const struct reading *now, int cpus, int count)
{
	struct result *result = &results[count];
	int cpu;

	if (result->settled)
		return;
	*result = (struct result){ cpus, offset_of(now, count), 0, true };
	for (cpu = 0; cpu < cpus; cpu++) {
		/* Each event is new, and a global count sums all CPUs. */
		if (count == EVENT_REFS)
			result->growth += now[cpu].after[count];
		else if (count >= BIRTH_HOOK || !cpu)
			result->growth += now[cpu].after[count] -
					  before[cpu].after[count];
		if (offset_of(&now[cpu], count) != result->offset ||
		    offset_of(&before[cpu], count) != result->offset)
			result->offset = PA_NONE;
	}
	result->settled = result->offset != PA_NONE && !result->growth;
}

static int run_cycle(struct reading *readings, bool slowly)
{
	int cpu, cpus = 0;

	for_each_online_cpu(cpu) {
		if (cpus == MAX_CPUS ||
		    !try_counter(cpu, &readings[cpus], slowly))
			break;
		cpus++;
	}
	return cpus;
}

/*
 * On a busy machine, others' calls can shift a few readings alike. An offset takes
 * a rule out of force, so it must hold in many more.
 */
static void confirm_offset(struct reading *readings, int count)
{
	struct result *result = &results[count];
	int cycle, cpu;

	for (cycle = 0; cycle < CONFIRMING_CYCLES; cycle++) {
		for (cpu = run_cycle(readings, true); cpu--;) {
			if (offset_of(&readings[cpu], count) == result->offset)
				continue;
			result->offset = PA_NONE;
			return;
		}
	}
}

void pa_selftest_run(void)
{
	static struct reading readings[2][MAX_CPUS];
	int cycle, count, cpus, cpus_before = 0;
	bool settled = false;

	for (cycle = 0; cycle < MAX_CYCLES && !settled; cycle++) {
		cpus = run_cycle(readings[cycle % 2], false);
		settled = cycle >= 2 && cpus && cpus == cpus_before;
		cpus_before = cpus;
		if (!settled)
			continue;
		for (count = 0; count < COUNTS; count++) {
			compare_cycles(readings[!(cycle % 2)],
				       readings[cycle % 2], cpus, count);
			settled &= results[count].settled;
		}
	}
	for (count = 0; count < COUNTS; count++)
		if (results[count].offset && results[count].offset != PA_NONE &&
		    !results[count].growth)
			confirm_offset(readings[0], count);
	/* If probes were off or missed, the results that need them are void. */
	if (!pa_hooks_work() || pa_is_damaged())
		memset(results, 0, sizeof(results[0]) * EVENT_REFS);
	if (results[BIRTH_HOOK].offset == -1 ||
	    results[DEATH_HOOK].offset == -1)
		pa_hooks_are_bypassed(PA_HOOKS_EVENTS);
}

static bool exists(unsigned int count)
{
	if (count < BIRTH_HOOK)
		return count <= PA_SYMBOL_CGROUP_EVENTS && pa_symbols[count] &&
		       count != PA_SYMBOL_SWITCH_EVENTS &&
		       count != PA_SYMBOL_BUILD_ID_EVENTS;
	return PA_HAS_PMU_CONTEXTS ||
	       (count != PMU_CONTEXT_REFS && count != PMU_CONTEXT_EVENTS);
}

bool pa_selftest_result(unsigned int index, struct pa_calibration_record *row)
{
	unsigned int count;

	for (count = 0; count < COUNTS; count++) {
		if (!exists(count) || !results[count].objects || index--)
			continue;
		*row = (struct pa_calibration_record){
			.name = count_names[count] ?: pa_symbol_name(count),
			.by = "module",
			.objects = results[count].objects,
			.offset = results[count].offset,
			.growth = results[count].growth,
		};
		return true;
	}
	return false;
}
