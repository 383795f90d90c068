/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module failed to see. A loss is a missed call or a dropped entry; it
 * is reported, and the next capture repairs the ledger. A gap is a time in
 * which locked memory may have been charged unseen; no operation that overlaps
 * one is blamed for a shift.
 */
#ifndef PERFAUDIT_LEDGER_LOSSES_H
#define PERFAUDIT_LEDGER_LOSSES_H

#include <linux/types.h>

#define PA_MAX_HOOKS 16

struct kretprobe;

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

void pa_watch_misses(const struct kretprobe *probe);
void pa_lose(enum pa_loss loss);
long pa_loss_count(enum pa_loss loss);
const char *pa_loss_name(enum pa_loss loss);

bool pa_is_damaged(void);
void pa_repaired(long damage);

void pa_gap_mark(void);
void pa_gap_begin(void);
void pa_gap_end(void);
u32 pa_gap_seq(void);
bool pa_gap_since(u32 seq);

#endif
