/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module failed to see. None of this needs a lock. */
#ifndef PERFAUDIT_LEDGER_LOSSES_H
#define PERFAUDIT_LEDGER_LOSSES_H

#include <linux/types.h>

enum pa_loss {
	PA_LOSS_PROBES_OFF,
	PA_LOSS_PROBES_MISSED,
	PA_LOSS_BIRTHS_MISSED,
	PA_LOSS_TABLE_FULL,
	PA_LOSS_NO_MEMORY,
	/* Those from here on leave the ledger right. */
	PA_LOSSES_THAT_DAMAGE,
	PA_LOSS_TASKS_SKIPPED = PA_LOSSES_THAT_DAMAGE,
	PA_LOSS_STACKS_DROPPED,
	PA_LOSSES
};

void pa_lose(enum pa_loss loss);
long pa_loss_count(enum pa_loss loss);
const char *pa_loss_name(enum pa_loss loss);

bool pa_is_damaged(void);
void pa_repaired(long damage);

#endif
