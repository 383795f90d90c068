/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A helper is a kernel counter that a driver creates inside event_init(). Its
 * birth lies within that of the event that it is for, its maker.
 */
#ifndef PERFAUDIT_LEDGER_HELPERS_H
#define PERFAUDIT_LEDGER_HELPERS_H

#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "ledger/ledger.h"

/* How many kernel counters have been born. */
extern atomic_t pa_counters_born;

int pa_counter_announce(struct kprobe *probe, struct pt_regs *regs);
bool pa_counter_is_announced(void);
u32 pa_counter_born(const struct perf_event *counter);
void pa_helpers_claim(u32 born_before, const struct perf_event *maker,
		      const struct perf_event_attr *attr);

#endif
