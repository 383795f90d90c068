/* SPDX-License-Identifier: GPL-2.0-only */
/* Events and contexts in the ledger. */
#ifndef PERFAUDIT_LEDGER_EVENTS_H
#define PERFAUDIT_LEDGER_EVENTS_H

#include "compat/kernel.h"
#include "compat/symbols.h"
#include "ledger/hooks.h"
#include "ledger/ledger.h"

/* One for each scalar count, one for each software event, and one for cgroups. */
#define PA_COUNT_CGROUPS (PA_SYMBOL_SWEVENT_ENABLED + PERF_COUNT_SW_MAX)
#define PA_COUNTS (PA_COUNT_CGROUPS + 1)

/* For churn: stands for the counts of all trace events. */
#define PA_CHURN_TRACE_EVENTS ((const void *)pa_events_counted)

/* Under pa_ledger_lock: the known events in each count. */
extern long pa_events_counted[PA_COUNTS];
/* Under pa_ledger_lock: calls that are creating or freeing an event. */
extern unsigned int pa_events_in_flight;
/* Under pa_ledger_lock: the events found so far that are older than the hooks. */
extern u64 pa_older_events;

extern struct pa_hook pa_event_hooks[], pa_context_hooks[];

enum pa_visit {
	PA_VISIT_FIRST, /* a live event */
	PA_VISIT_AGAIN, /* one that has this mark already */
	PA_VISIT_UNSETTLED, /* one that is being created or freed */
	PA_VISIT_NO_EVENT,
};

enum pa_visit pa_event_visit(const struct perf_event *event, u32 mark);
bool pa_event_is_live(const struct perf_event *event);

/* The caller of these holds pa_ledger_lock. */
void pa_event_purge(struct pa_entry *entry);
struct pa_entry *pa_context_adopt(const struct perf_event_context *ctx);

#endif
