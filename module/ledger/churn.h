/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How much happened to an object while a capture ran. Hooks count the work that
 * begins and ends on an address; what had begun by the capture's end and not
 * ended by its start overlapped it. Addresses share slots, so the answer can be
 * too high, but never too low.
 */
#ifndef PERFAUDIT_LEDGER_CHURN_H
#define PERFAUDIT_LEDGER_CHURN_H

#include <linux/atomic.h>
#include <linux/hash.h>

#define PA_MAX_CHURN_BITS 16

/**
 * struct pa_churn - one slot; slot 0 takes what has no address
 * @begun: only grows
 * @ended: likewise
 * @ended_before: @ended at the start of the running capture, which alone uses it
 * @begun_before: and @begun
 */
struct pa_churn {
	atomic_t begun;
	atomic_t ended;
	u32 ended_before;
	u32 begun_before;
};

extern struct pa_churn *pa_churn;
extern unsigned int pa_churn_bits;

/* These stand for the breakpoint slots, and for the counts of all trace events. */
#define PA_CHURN_BREAKPOINTS ((const void *)&pa_churn)
#define PA_CHURN_TRACE_EVENTS ((const void *)&pa_churn_bits)

static inline u16 pa_churn_slot(const void *address)
{
	return address ? hash_ptr(address, pa_churn_bits) ?: 1 : 0;
}

/* Returns the slot to give to pa_churn_end(). */
static inline u16 pa_churn_begin(const void *address, u32 amount)
{
	u16 slot = pa_churn_slot(address);

	atomic_add(amount, &pa_churn[slot].begun);
	smp_mb__after_atomic(); /* Whoever sees the work sees this. */
	return slot;
}

static inline void pa_churn_end(u16 slot, u32 amount)
{
	smp_mb__before_atomic(); /* Whoever sees this sees the work. */
	atomic_add(amount, &pa_churn[slot].ended);
}

static inline void pa_churn_touch(const void *address)
{
	if (address)
		pa_churn_end(pa_churn_begin(address, 1), 1);
}

/* Whether no work on @address is under way. */
static inline bool pa_churn_rests(const void *address)
{
	const struct pa_churn *slot = &pa_churn[pa_churn_slot(address)];
	int ended = atomic_read_acquire(&slot->ended);

	return atomic_read(&slot->begun) == ended;
}

int pa_churn_create(void);
void pa_churn_destroy(void);
void pa_churn_restart(void);
u32 pa_churn_in(u16 slot);
/* The part of an object's churn that began after the capture did. */
u32 pa_churn_recent(const void *address);
/* The part of an object's churn that is over, and cannot blur later reads. */
u32 pa_churn_past(const void *address);

/* Ask after reading the object's counts. */
static inline u32 pa_churn_of(const void *address)
{
	return pa_churn_in(pa_churn_slot(address));
}

#endif
