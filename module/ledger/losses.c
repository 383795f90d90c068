// SPDX-License-Identifier: GPL-2.0-only
#include <linux/atomic.h>

#include "ledger/hooks.h"
#include "ledger/losses.h"

static const char *const names[PA_LOSSES] = {
	[PA_LOSS_PROBES_OFF] = "probes_off",
	[PA_LOSS_PROBES_MISSED] = "probes_missed",
	[PA_LOSS_BIRTHS_MISSED] = "births_missed",
	[PA_LOSS_TABLE_FULL] = "table_full",
	[PA_LOSS_NO_MEMORY] = "no_memory",
	[PA_LOSS_TASKS_SKIPPED] = "tasks_skipped",
	[PA_LOSS_STACKS_DROPPED] = "stacks_dropped",
};

static atomic_long_t counts[PA_LOSSES];
static long repaired;

void pa_lose(enum pa_loss loss)
{
	atomic_long_inc(&counts[loss]);
}

long pa_loss_count(enum pa_loss loss)
{
	return atomic_long_read(&counts[loss]) +
	       (loss == PA_LOSS_PROBES_MISSED ? pa_hooks_missed() : 0);
}

const char *pa_loss_name(enum pa_loss loss)
{
	return names[loss];
}

bool pa_is_damaged(void)
{
	long sum = 0;
	int loss;

	for (loss = 0; loss < PA_LOSSES_THAT_DAMAGE; loss++)
		sum += pa_loss_count(loss);
	return sum != READ_ONCE(repaired);
}

/* @damage is the sum of the damaging losses before the repair began. */
void pa_repaired(long damage)
{
	WRITE_ONCE(repaired, damage);
}
