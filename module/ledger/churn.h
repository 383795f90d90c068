/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How much happened to an object while a capture ran. Hooks count the work that
 * begins and ends on an address; what had begun by the capture's end and not
 * ended by its start overlapped it. Addresses share slots, so the answer can be
 * too high, but never too low.
 */
#ifndef PERFAUDIT_LEDGER_CHURN_H
#define PERFAUDIT_LEDGER_CHURN_H

#include <linux/hash.h>

#define PA_CHURN_BITS 12

/* Both only grow, under pa_ledger_lock. Slot 0 takes what has no address. */
extern u32 pa_churn_begun[1 << PA_CHURN_BITS];
extern u32 pa_churn_ended[1 << PA_CHURN_BITS];

/* Stands for the breakpoint slots, which are no one object. */
#define PA_CHURN_BREAKPOINTS ((const void *)pa_churn_begun)

static inline u16 pa_churn_slot(const void *address)
{
	return address ? hash_ptr(address, PA_CHURN_BITS) ?: 1 : 0;
}

/* Returns the slot to give to pa_churn_end(). */
static inline u16 pa_churn_begin(const void *address, u32 amount)
{
	u16 slot = pa_churn_slot(address);

	WRITE_ONCE(pa_churn_begun[slot], pa_churn_begun[slot] + amount);
	return slot;
}

static inline void pa_churn_end(u16 slot, u32 amount)
{
	WRITE_ONCE(pa_churn_ended[slot], pa_churn_ended[slot] + amount);
}

static inline void pa_churn_touch(const void *address)
{
	if (address)
		pa_churn_end(pa_churn_begin(address, 1), 1);
}

void pa_churn_restart(void);
u32 pa_churn_in(u16 slot);
/* The part of an object's churn that is over, and cannot blur later reads. */
u32 pa_churn_past(const void *address);

/* Ask after reading the object's counts. */
static inline u32 pa_churn_of(const void *address)
{
	return pa_churn_in(pa_churn_slot(address));
}

#endif
