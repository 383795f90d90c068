// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes copies of an event, one by one, until one is on the counter in question
 * or one has to wait. They are flexible, so every pinned event goes before them.
 */
#include <linux/sched/signal.h>

#include "compat/peek.h"
#include "compat/pmu.h"
#include "ledger/pmus.h"
#include "trace/trial.h"

/**
 * struct trial - of one counter
 * @copies: the kernel counters
 * @count: how many
 * @got: the counters that they have been on
 * @waits: one of them found no counter
 * @behind: it may have waited behind another event that did
 * @offline: one of them was switched off, as when its CPU goes; or its task left
 * @unnumbered: their hw.idx does not tell the counters apart
 */
struct trial {
	struct perf_event *copies[PA_MAX_COUNTERS];
	int count;
	u64 got;
	bool waits, behind, offline, unnumbered;
};

/* One run's copies would take the counters that another's is looking for. */
static DEFINE_MUTEX(trial_mutex);
static struct trial trial;

static bool count_the_same(const struct perf_event_attr *a,
			   const struct perf_event_attr *b)
{
	return a->type == b->type && a->config == b->config &&
	       a->config1 == b->config1 && a->config2 == b->config2;
}

static bool is_like(const struct perf_event *event,
		    const struct perf_event *copy)
{
	return count_the_same(&event->attr, &copy->attr) &&
	       !event->attr.exclusive && event->group_leader == event &&
	       !event->nr_siblings;
}

/* After one event that does not fit, the core offers no further ones to add(). */
static bool other_kind_waits(const struct perf_event *copy)
{
	const struct perf_event *event;

	list_for_each_entry_rcu(event, &copy->ctx->event_list, event_entry,
				true)
		if (event->pmu == copy->pmu &&
		    event->state == PERF_EVENT_STATE_INACTIVE &&
		    !is_like(event, copy))
			return true;
	return false;
}

/* With interrupts off on the copies' CPU, nothing moves them. */
static void look_at_copies(void *target)
{
	const struct perf_event *copy;
	u64 now = 0;
	int i;

	for (i = 0; i < trial.count; i++) {
		copy = trial.copies[i];
		if (copy->state == PERF_EVENT_STATE_INACTIVE)
			trial.waits = true;
		else if (copy->state != PERF_EVENT_STATE_ACTIVE)
			trial.offline = true;
		else if (copy->hw.idx < 0 || copy->hw.idx >= PA_MAX_COUNTERS ||
			 (now & BIT_ULL(copy->hw.idx)))
			trial.unnumbered = true;
		else
			now |= BIT_ULL(copy->hw.idx);
	}
	trial.offline |= target && target != current;
	trial.got |= now;
	trial.behind = trial.waits && other_kind_waits(trial.copies[0]);
}

static int add_copy(struct pa_use *use, struct task_struct *target)
{
	struct perf_event_attr attr;
	struct perf_event *copy;

	pa_attr_of_copy(&attr, &use->attr, use->pmu);
	copy = perf_event_create_kernel_counter(&attr, use->cpu, target,
						pa_copy_overflowed, NULL);
	if (IS_ERR(copy))
		return PTR_ERR(copy);
	trial.copies[trial.count++] = copy;
	if (copy->pmu != use->pmu)
		return -ENOENT;
	/* An uncore driver moves its events to a CPU of its choice. */
	if (smp_call_function_single(copy->cpu, look_at_copies, target, true) ||
	    trial.offline)
		return -ENODEV;
	return 0;
}

static void make_copies(struct pa_use *use, struct task_struct *target)
{
	memset(&trial, 0, sizeof(trial));
	do {
		use->error = add_copy(use, target);
		use->settled = trial.unnumbered ||
			       (trial.got & BIT_ULL(use->counter));
	} while (!use->error && !use->settled && !trial.waits &&
		 trial.count < PA_MAX_COUNTERS);
	use->got |= trial.got;
	use->behind |= trial.behind;
	while (trial.count)
		perf_event_release_kernel(trial.copies[--trial.count]);
}

/*
 * A driver may keep a counter for tasks' events, as POWER's does with the one that
 * stops in idle. Such copies need the caller on their CPU, so they come second.
 */
static void try_counter(struct pa_use *use)
{
	static struct cpumask usual; /* under trial_mutex */

	use->got = 0;
	use->behind = false;
	make_copies(use, NULL);
	if (use->settled || !use->of_task || use->error == -ENODEV)
		return;
	cpumask_copy(&usual, current->cpus_ptr);
	if (set_cpus_allowed_ptr(current, cpumask_of(use->cpu))) {
		use->error = -ENODEV;
		return;
	}
	make_copies(use, current);
	/* A mask that the user or a cpuset has set meanwhile stays. */
	if (cpumask_equal(current->cpus_ptr, cpumask_of(use->cpu)) ||
	    !cpu_active(use->cpu))
		set_cpus_allowed_ptr(current, &usual);
}

/* The copies may have been on other counters that are in question. */
static void compare_with_others(struct pa_uses *uses, struct pa_use *tried)
{
	struct pa_use *use;
	u64 alike = 0;

	for (use = uses->latest[tried->cpu]; use; use = use->next) {
		if (use->pmu != tried->pmu ||
		    !(tried->got & BIT_ULL(use->counter)))
			continue;
		use->settled = true;
		if (count_the_same(&use->attr, &tried->attr))
			alike |= BIT_ULL(use->counter);
	}
	tried->took_others = tried->got != alike;
}

/* Its type may be another PMU's by now. */
static bool pmu_is_gone(const struct pa_use *use)
{
	return !pa_pmu_is_registered(use->pmu) ||
	       pa_peek(use->pmu->type) != use->type;
}

int pa_try_counters(struct pa_uses *uses)
{
	struct pa_use *use;
	int i;

	if (mutex_lock_killable(&trial_mutex))
		return -EINTR;
	pa_uses_freeze(uses);
	/* Later uses tend to be of higher counters, whose trials settle more. */
	for (i = uses->count - 1; i >= 0 && !fatal_signal_pending(current);
	     i--) {
		use = &uses->all[i];
		if (use->settled || pmu_is_gone(use)) {
			use->settled = true;
			continue;
		}
		try_counter(use);
		compare_with_others(uses, use);
		cond_resched();
	}
	mutex_unlock(&trial_mutex);
	return i < 0 ? 0 : -EINTR;
}
