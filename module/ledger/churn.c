// SPDX-License-Identifier: GPL-2.0-only
/* Sizes the table of churn, and reads it for a capture. */
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/vmalloc.h>

#include "ledger/churn.h"

#define MIN_BITS 12
/* What can happen during a capture grows with the CPUs. */
#define BITS_PER_CPU 9

struct pa_churn *pa_churn;
unsigned int pa_churn_bits;

int pa_churn_create(void)
{
	pa_churn_bits =
		clamp_t(int, order_base_2(num_possible_cpus()) + BITS_PER_CPU,
			MIN_BITS, PA_MAX_CHURN_BITS);
	pa_churn = vzalloc(sizeof(*pa_churn) << pa_churn_bits);
	return pa_churn ? 0 : -ENOMEM;
}

void pa_churn_destroy(void)
{
	vfree(pa_churn);
}

void pa_churn_restart(void)
{
	struct pa_churn *slot;

	for (slot = pa_churn; slot < pa_churn + BIT(pa_churn_bits); slot++) {
		slot->ended_before = atomic_read(&slot->ended);
		slot->begun_before = atomic_read(&slot->begun);
	}
	/* What had ended by now is visible to the capture that follows. */
	smp_rmb();
}

u32 pa_churn_in(u16 slot)
{
	/* Work that the caller's reads saw has been counted as begun. */
	smp_rmb();
	if (!slot)
		return 0;
	return atomic_read(&pa_churn[slot].begun) - pa_churn[slot].ended_before;
}

u32 pa_churn_recent(const void *address)
{
	const struct pa_churn *slot = &pa_churn[pa_churn_slot(address)];

	smp_rmb(); /* As in pa_churn_in(). */
	return atomic_read(&slot->begun) - slot->begun_before;
}

u32 pa_churn_past(const void *address)
{
	const struct pa_churn *slot = &pa_churn[pa_churn_slot(address)];
	u32 past = atomic_read(&slot->ended) - slot->ended_before;

	/* What had ended by now is visible to the reads that follow. */
	smp_rmb();
	return past;
}
