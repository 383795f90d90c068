/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest refused opens and mappings. All of these take the common lock. */
#ifndef PERFAUDIT_LEDGER_REFUSALS_H
#define PERFAUDIT_LEDGER_REFUSALS_H

#include <linux/perf_event.h>

#include "ledger/hooks.h"
#include "records.h"

/* The capture makes the record's age and texts from the other two. */
struct pa_refusal {
	struct pa_refusal_record record;
	struct perf_event_attr attr;
	u64 time_ns;
};

extern struct pa_hook pa_split_hooks[];

/* For the hooks at the return of the caller's own call. */
void pa_open_refused(int error);
void pa_map_refused(int error, const struct perf_event *event,
		    const struct vm_area_struct *vma);

/* Returns false past the last. They come in no order. */
bool pa_refusal_copy(unsigned int index, struct pa_refusal *copy);

#endif
