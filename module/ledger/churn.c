// SPDX-License-Identifier: GPL-2.0-only
/* Reads the churn counts for a capture, without the lock. */
#include <linux/kernel.h>

#include "ledger/churn.h"

u32 pa_churn_begun[1 << PA_CHURN_BITS];
u32 pa_churn_ended[1 << PA_CHURN_BITS];

/* Belongs to the running capture. */
static u32 ended_before[1 << PA_CHURN_BITS];

void pa_churn_restart(void)
{
	int slot;

	for (slot = 0; slot < ARRAY_SIZE(ended_before); slot++)
		ended_before[slot] = READ_ONCE(pa_churn_ended[slot]);
	/* What had ended by now is visible to the capture that follows. */
	smp_rmb();
}

u32 pa_churn_in(u16 slot)
{
	/* Work that the caller's reads saw has been counted as begun. */
	smp_rmb();
	return slot ? READ_ONCE(pa_churn_begun[slot]) - ended_before[slot] : 0;
}

u32 pa_churn_past(const void *address)
{
	u16 slot = pa_churn_slot(address);
	u32 past = READ_ONCE(pa_churn_ended[slot]) - ended_before[slot];

	/* What had ended by now is visible to the reads that follow. */
	smp_rmb();
	return past;
}
