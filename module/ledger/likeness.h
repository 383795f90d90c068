/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_LEDGER_LIKENESS_H
#define PERFAUDIT_LEDGER_LIKENESS_H

#include <linux/perf_event.h>

/* Equal for events that measure the same, whatever their targets. Neither sleeps. */
u32 pa_attr_hash(const struct perf_event *copy);
u32 pa_peek_attr_hash(const struct perf_event *event);

#endif
