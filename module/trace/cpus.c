// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU writes its own state, and any CPU reads it. */
#include "compat/counted.h"
#include "trace/cpus.h"

struct cpu_state {
	const struct mm_struct *lazy_mm;
	unsigned long switches, batches;
	bool is_busy, runs_callbacks;
};

static DEFINE_PER_CPU(struct cpu_state, states);

/* A task without an address space goes on with that of the one before it. */
void pa_cpu_switches(const struct task_struct *prev,
		     const struct task_struct *next)
{
	struct cpu_state *state = this_cpu_ptr(&states);

	WRITE_ONCE(state->lazy_mm, next->mm ? NULL : prev->active_mm);
	WRITE_ONCE(state->is_busy, !is_idle_task(next));
	WRITE_ONCE(state->switches, state->switches + 1);
}

void pa_cpu_runs_callbacks(bool begins)
{
	this_cpu_write(states.runs_callbacks, begins);
	this_cpu_inc(states.batches);
}

static void start_here(void *unused)
{
	this_cpu_write(states.runs_callbacks, false);
	pa_cpu_switches(current, current);
}

void pa_cpus_start(void)
{
	on_each_cpu(start_here, NULL, true);
}

int pa_lazy_refs(const struct mm_struct *mm)
{
	int cpu, refs = 0;

	for_each_online_cpu(cpu)
		refs += READ_ONCE(per_cpu(states, cpu).lazy_mm) == mm;
	return PA_LAZY_CPUS_PIN_MM ? refs : 0;
}

u64 pa_solitude(void)
{
	const struct cpu_state *state;
	u64 sum = 1;
	int cpu;

	for_each_online_cpu(cpu) {
		state = per_cpu_ptr(&states, cpu);
		sum += READ_ONCE(state->batches);
		if (cpu == raw_smp_processor_id())
			continue;
		if (READ_ONCE(state->is_busy) ||
		    READ_ONCE(state->runs_callbacks))
			return 0;
		sum += READ_ONCE(state->switches);
	}
	return sum;
}
