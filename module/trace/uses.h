/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which counters events are on during a run. A counter is lost when an event
 * leaves it, so a probe on each driver's del() sees every one that is at risk.
 */
#ifndef PERFAUDIT_TRACE_USES_H
#define PERFAUDIT_TRACE_USES_H

#include <linux/perf_event.h>

/* Counters are numbered by hw.idx, and masks have a bit for each. */
#define PA_MAX_COUNTERS 64

/**
 * struct pa_use - one counter of one CPU; only that CPU writes it until the freeze
 * @next: that CPU's earlier use
 * @pmu: only to be peeked at
 * @departures: its driver's events that left a counter since the freeze
 * @attr: of an event that was on it
 * @type: of @pmu
 * @cpu: the CPU
 * @counter: that event's hw.idx
 * @alone: that event had no group, so it needed nothing but the counter
 * @of_task: that event counted a task
 * @settled: a trial has shown that the counter is not lost
 * @behind: the latest trial's copy waited along with another kind of event
 * @took_others: its copies were on a counter that no like event had been on
 * @error: why the latest trial could not make a copy, or 0
 * @got: the counters that its copies were on
 */
struct pa_use {
	struct pa_use *next;
	const struct pmu *pmu;
	const atomic_t *departures;
	struct perf_event_attr attr;
	int type, cpu, counter;
	bool alone, of_task, settled, behind, took_others;
	int error;
	u64 got;
};

/**
 * struct pa_uses - those of one run
 * @notifier: probes the PMUs of modules that come later
 * @mutex: guards @probes and @unprobed
 * @probes: one for each del()
 * @unprobed: a del() could not be probed
 * @frozen: no more uses are entered
 * @last_old_id: events up to this one are not the run's
 * @latest: for each CPU, the head of its list
 * @entered: how many uses there were; more than @room is a loss
 * @count: how many of @all are valid, once frozen
 * @room: the size of @all
 * @all: the uses
 */
struct pa_uses {
	struct notifier_block notifier;
	struct mutex mutex; /* nests in the module notifiers' lock */
	struct list_head probes;
	bool unprobed, frozen;
	u64 last_old_id;
	struct pa_use **latest;
	atomic_t entered;
	int count, room;
	struct pa_use all[];
};

/* These sleep. The first returns NULL without memory. */
struct pa_uses *pa_uses_start(void);
void pa_uses_freeze(struct pa_uses *uses);
void pa_uses_stop(struct pa_uses *uses);

/* The overflow handler of our own copies, which are no uses. */
void pa_copy_overflowed(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);

#endif
