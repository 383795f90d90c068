/* SPDX-License-Identifier: GPL-2.0-only */
/* What the CPUs are doing during a trace, as far as it moves the watched counts. */
#ifndef PERFAUDIT_TRACE_CPUS_H
#define PERFAUDIT_TRACE_CPUS_H

#include <linux/sched.h>

/* Call it once pa_cpu_switches() gets every context switch. It may sleep. */
void pa_cpus_start(void);
void pa_cpu_switches(const struct task_struct *prev,
		     const struct task_struct *next);
void pa_cpu_runs_callbacks(bool begins);

/* The references that CPUs have on @mm while they run no process. */
int pa_lazy_refs(const struct mm_struct *mm);

/*
 * 0 if another CPU is running a task. If two readings on one CPU are equal and
 * not 0, no other CPU ran a task between them, and no CPU an RCU callback.
 */
u64 pa_solitude(void);

#endif
