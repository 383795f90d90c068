/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Entries that are not in use. A shard keeps those that it has freed, and draws on
 * the common shard's, the reserve, only if it has none.
 */
#ifndef PERFAUDIT_LEDGER_RESERVE_H
#define PERFAUDIT_LEDGER_RESERVE_H

#include "ledger/entry.h"

extern unsigned int pa_reserve_size;

int pa_reserve_start(void);
void pa_reserve_stop(void);
void pa_reserve_refill(void);
void pa_reserve_top_up(struct pa_shard *shard);

/* The caller of these holds the shard's lock. */
struct pa_entry *pa_reserve_take(struct pa_shard *shard);
void pa_reserve_return(struct pa_shard *shard, struct pa_entry *entry);

#endif
