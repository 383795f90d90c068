// SPDX-License-Identifier: GPL-2.0-only
/* Counts what a task that has run out of descriptors has spent them on. */
#include <linux/jhash.h>

#include "compat/cgroup.h"
#include "compat/system.h"
#include "hooks/descriptors.h"
#include "ledger/ledger.h"
#include "ledger/likeness.h"

/* Bounds the time without preemption, and the work in each second. */
#define MAX_DESCRIPTORS (IS_ENABLED(CONFIG_PREEMPT_RT) ? 512U : 4096U)

/* Its bit 0 guards all of these. A task that finds it set counts nothing. */
static unsigned long counting;
static u64 second_ns;
static unsigned int spent;
/* A set of hashes. Each descriptor adds at most three, and 0 is a free slot. */
static u32 seen[4 * MAX_DESCRIPTORS];

/* The event is only to be peeked at. */
const struct perf_event *pa_event_of(unsigned int fd)
{
	const struct file *file = pa_file_of(fd);
	const struct perf_event *event;

	event = file ? pa_peek(file->private_data) : NULL;
	return event && pa_ledger_has(PA_EVENT, event) ? event : NULL;
}

static bool is_new(u32 hash)
{
	u32 slot = hash % ARRAY_SIZE(seen);

	hash = hash ?: 1;
	for (; seen[slot]; slot = (slot + 1) % ARRAY_SIZE(seen))
		if (seen[slot] == hash)
			return false;
	seen[slot] = hash;
	return true;
}

/* One event may rightly be in many groups, so its neighbour tells them apart. */
static u32 hash_in_group(const struct perf_event *event)
{
	const struct perf_event *next =
		list_entry(pa_peek(event->sibling_list.next), struct perf_event,
			   sibling_list);

	return jhash_3words(pa_peek_attr_hash(event),
			    next == event ? 0 : pa_peek_attr_hash(next),
			    pa_peek(pa_peek(event->group_leader)->nr_siblings),
			    0);
}

static bool is_stale(const struct perf_event *event,
		     const struct task_struct *task,
		     const struct cgroup_subsys_state *css)
{
	struct pa_css_view view;

	/* Copies of it may still be counting the task's children. */
	if (task)
		return pa_peek(task->exit_state) &&
		       pa_peek(event->child_list.next) == &event->child_list;
	if (!css)
		return false;
	pa_read_css(css, &view);
	return !view.online;
}

/* Returns a hash of its task or cgroup and its CPU, which users cannot predict. */
static u32 count_event(const struct perf_event *event,
		       struct pa_refusal_record *row)
{
	const struct cgroup_subsys_state *css = pa_peek_css(event);
	const struct task_struct *task = pa_peek(event->hw.target);
	u32 target = pa_opaque_id((const void *)task	    ?:
					  (const void *)css ?:
							      seen);
	int cpu = pa_peek(event->cpu);
	u32 place = jhash_2words(target, cpu, 0);

	row->perf_fds++;
	if (task)
		row->threads += is_new(target);
	else if (css)
		row->cgroups += is_new(target);
	if (cpu >= 0)
		row->cpus += is_new(jhash_1word(cpu, 0));
	if (is_stale(event, task, css))
		row->stale_fds++;
	else
		row->repeated_fds +=
			!is_new(jhash_2words(place, hash_in_group(event), 0));
	return place;
}

/* Any user can run out of descriptors as often as they like. */
static bool may_count(unsigned int descriptors)
{
	u64 now = pa_coarse_ns();

	if (now - second_ns >= NSEC_PER_SEC) {
		second_ns = now;
		spent = 0;
	}
	if (spent >= MAX_DESCRIPTORS)
		return false;
	/* Clearing the set costs as much as a few descriptors. */
	spent += max(descriptors, 64U);
	return true;
}

static void count_events(struct pa_refusal_record *row)
{
	const struct perf_event *event;
	u32 place, first = 0;
	unsigned int fd;

	memset(seen, 0, sizeof(seen));
	row->perf_fds = 0;
	row->per_target = 0;
	row->cpus = 0;
	row->threads = 0;
	row->cgroups = 0;
	row->stale_fds = 0;
	row->repeated_fds = 0;
	for (fd = 0; fd < row->fds_seen; fd++) {
		event = pa_event_of(fd);
		if (!event)
			continue;
		place = count_event(event, row);
		if (row->perf_fds == 1)
			first = place;
		row->per_target += place == first;
	}
}

noinline void pa_count_descriptors(struct pa_refusal_record *row)
{
	unsigned int descriptors;

	row->nofile = rlimit(RLIMIT_NOFILE);
	descriptors = min_t(u64, row->nofile, MAX_DESCRIPTORS);
	if (test_and_set_bit_lock(0, &counting))
		return;
	if (may_count(descriptors)) {
		row->fds_seen = descriptors;
		count_events(row);
	}
	clear_bit_unlock(0, &counting);
}
