/* SPDX-License-Identifier: GPL-2.0-only */
/* Events and contexts in the ledger. */
#ifndef PERFAUDIT_LEDGER_EVENTS_H
#define PERFAUDIT_LEDGER_EVENTS_H

#include "compat/kernel.h"
#include "ledger/flights.h"
#include "ledger/hooks.h"
#include "ledger/ledger.h"

/* The events that captures have found so far that are older than the hooks. */
extern u64 pa_older_events;

extern struct pa_hook pa_event_hooks[], pa_context_hooks[];

enum pa_visit {
	PA_VISIT_FIRST, /* a live event */
	PA_VISIT_AGAIN, /* one that has this mark already */
	PA_VISIT_UNSETTLED, /* one that is being created or freed */
	PA_VISIT_NO_EVENT,
};

/* Only for the running capture. */
enum pa_visit pa_event_visit(const struct perf_event *event, u32 mark);
bool pa_event_is_live(const struct perf_event *event);

/* The caller of these holds the lock of the object's shard. */
void pa_event_purge(struct pa_entry *entry);
struct pa_entry *pa_context_adopt(const struct perf_event_context *ctx);

#endif
