// SPDX-License-Identifier: GPL-2.0-only
/* Ties the kernel counters that event_init() creates to the event at hand. */
#include "compat/arch.h"
#include "ledger/helpers.h"

#define ANNOUNCERS 64
#define RECENT 256

u32 pa_counters_born;
u64 pa_last_counter;

/* The latest counters' addresses, inverted to hide them from kmemleak. */
static unsigned long recent[RECENT];

/* Needs no lock. On a collision, one helper goes unnoticed. */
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

void pa_counter_born(const struct pa_entry *entry)
{
	recent[pa_counters_born % RECENT] = ~(unsigned long)entry->address;
	WRITE_ONCE(pa_counters_born, pa_counters_born + 1);
	WRITE_ONCE(pa_last_counter, max(pa_last_counter, entry->id));
}

/*
 * For the return of perf_event_alloc(), which gave @maker, or an error. A later
 * counter at the same address was born during the call too.
 */
void pa_helpers_claim(u32 born_before, const struct perf_event *maker,
		      const struct perf_event_attr *attr)
{
	u32 left = min_t(u32, pa_counters_born - born_before, RECENT);
	bool failed = IS_ERR_OR_NULL(maker);
	struct pa_entry *entry;
	unsigned long address;

	for (; left; left--) {
		address = ~recent[(pa_counters_born - left) % RECENT];
		entry = pa_ledger_find(PA_EVENT, (void *)address);
		if (!entry || entry->actor.tid != current->pid ||
		    entry->event.origin != PA_KERNEL_COUNTER ||
		    entry->event.is_helper)
			continue;
		entry->event.is_helper = true;
		entry->event.maker = failed ? 0 : maker->id;
		/* The compiler may have moved the argument that gave @attr. */
		entry->event.maker_type = failed ? pa_peek(attr->type) :
						   maker->pmu->type;
	}
}
