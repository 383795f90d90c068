// SPDX-License-Identifier: GPL-2.0-only
/* What the ledger remembers of the past: operations and stacks. */
#include "capture/capture.h"
#include "ledger/journal.h"
#include "ledger/stacks.h"

static bool copy_after(u64 seq, u64 last, struct pa_operation_record *copy)
{
	const struct pa_operation_record *operation;
	unsigned long flags;

	pa_lock(flags);
	operation = pa_journal_after(seq);
	if (operation)
		*copy = *operation;
	pa_unlock(flags);
	return operation && copy->seq <= last;
}

void pa_capture_journal(struct pa_capture *capture)
{
	struct pa_operation_record operation = {}, *row;
	struct pa_stack_record stack;
	unsigned long flags;
	u16 id;

	pa_lock(flags);
	capture->journal = *pa_journal_totals();
	pa_unlock(flags);
	while (pa_breathe(capture->pool) &&
	       copy_after(operation.seq, capture->journal.seq, &operation)) {
		row = pa_row_add(capture->pool, PA_RECORD_OPERATION);
		*row = operation;
		row->age_ms = pa_age_ms(capture, row->time_ns);
	}

	for (id = 1; pa_stack_read(id, &stack); id++)
		memcpy(pa_row_add(capture->pool, PA_RECORD_STACK), &stack,
		       sizeof(stack));
}
