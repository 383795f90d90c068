// SPDX-License-Identifier: GPL-2.0-only
/* Ties the kernel counters that event_init() creates to the event at hand. */
#include "compat/arch.h"
#include "ledger/helpers.h"

#define ANNOUNCERS 64
#define RECENT 256

atomic_t pa_counters_born;

/* The latest counters' addresses, inverted to hide them from kmemleak. */
static unsigned long recent[RECENT];

/* Neither table has a lock. On a collision, one helper goes unnoticed. */
static pid_t announcers[ANNOUNCERS];

/* Tells the next birth in this perf_event_open() from the call's own event. */
int pa_counter_announce(struct kprobe *probe, struct pt_regs *regs)
{
	if (pa_current_syscall() == __NR_perf_event_open)
		WRITE_ONCE(announcers[current->pid % ANNOUNCERS], current->pid);
	return 0;
}

bool pa_counter_is_announced(void)
{
	pid_t *slot = &announcers[current->pid % ANNOUNCERS];

	if (READ_ONCE(*slot) != current->pid)
		return false;
	WRITE_ONCE(*slot, 0);
	return true;
}

/* Returns its place among all kernel counters. */
u32 pa_counter_born(const struct perf_event *counter)
{
	u32 number = atomic_fetch_inc(&pa_counters_born);

	WRITE_ONCE(recent[number % RECENT], ~(unsigned long)counter);
	return number;
}

/*
 * For the return of perf_event_alloc(), which gave @maker, or NULL for an error.
 * A slot that another CPU has yet to fill still names an older counter, which
 * its number gives away.
 */
void pa_helpers_claim(u32 born_before, const struct perf_event *maker,
		      const struct perf_event_attr *attr)
{
	u32 born = atomic_read(&pa_counters_born);
	u32 left = min_t(u32, born - born_before, RECENT);
	const struct perf_event *counter;
	struct pa_shard *shard;
	struct pa_entry *entry;

	for (; left; left--) {
		counter = (void *)~READ_ONCE(recent[(born - left) % RECENT]);
		shard = pa_lock_object(PA_EVENT, counter);
		entry = pa_ledger_find(PA_EVENT, counter);
		if (entry && entry->actor.tid == current->pid &&
		    entry->event.origin == PA_KERNEL_COUNTER &&
		    !entry->event.is_helper &&
		    entry->event.number - born_before < born - born_before) {
			entry->event.is_helper = true;
			entry->event.maker = maker ? maker->id : 0;
			entry->event.maker_type = maker ? maker->pmu->type :
							  attr->type;
		}
		pa_unlock_shard(shard);
	}
}
