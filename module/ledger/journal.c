// SPDX-License-Identifier: GPL-2.0-only
/*
 * A busy machine turns the recent operations over in milliseconds, so those
 * that people ask about are copied to places where they last longer.
 */
#include "ledger/journal.h"

#define RECENT 256
#define KEPT 64
#define MAX_CANDIDATES 8

/* A slot is empty while its seq is 0. */
static struct pa_operation_record slots[RECENT + 3 * KEPT];
static struct pa_operation_record *const recent = slots;
static struct pa_operation_record *const refusals = slots + RECENT;
static struct pa_operation_record *const last_shifts = slots + RECENT + KEPT;
static struct pa_operation_record *const first_shifts = slots + RECENT +
							2 * KEPT;

static unsigned int nr_first_shifts;
static struct pa_journal_totals totals;

const struct pa_journal_totals *pa_journal_totals(void)
{
	return &totals;
}

static bool has_user_shift(const struct pa_operation_record *operation)
{
	return operation->user_shift != PA_NONE;
}

/* Each uid has a first for its own counter, and one for its address spaces. */
static bool is_first(const struct pa_operation_record *operation)
{
	const struct pa_operation_record *kept;

	for (kept = first_shifts; kept < first_shifts + nr_first_shifts; kept++)
		if (kept->uid == operation->uid &&
		    has_user_shift(kept) == has_user_shift(operation))
			return has_user_shift(kept) &&
			       kept->window == operation->window;
	return true;
}

static void keep_shift(const struct pa_operation_record *operation)
{
	if (nr_first_shifts < KEPT && is_first(operation))
		first_shifts[nr_first_shifts++] = *operation;
	last_shifts[totals.unbalanced++ % KEPT] = *operation;
}

void pa_journal_add(struct pa_operation_record *operation)
{
	operation->seq = ++totals.seq;
	recent[operation->seq % RECENT] = *operation;
	if (operation->error != (const char *)PA_NONE)
		refusals[totals.refusals++ % KEPT] = *operation;
	if (operation->pinned_shift != PA_NONE)
		keep_shift(operation);
}

static bool moved_as_due(const struct pa_operation_record *operation)
{
	return operation->user_after - operation->user_before ==
	       operation->user_due;
}

/*
 * Marks the operations of a window that may have caused its @shift: those
 * around which the counter did not move as due, or else the last one.
 */
void pa_journal_blame(uid_t uid, u64 window, long shift)
{
	struct pa_operation_record *suspects[MAX_CANDIDATES], *operation;
	u64 seq = max(window, totals.seq - min_t(u64, totals.seq, RECENT) + 1);
	int nr_suspects = 0, candidates = 0, i;

	for (; seq <= totals.seq; seq++) {
		operation = &recent[seq % RECENT];
		if (operation->uid != uid)
			continue;
		candidates++;
		if (!moved_as_due(operation) && nr_suspects < MAX_CANDIDATES)
			suspects[nr_suspects++] = operation;
	}
	if (!nr_suspects)
		suspects[nr_suspects++] = &recent[totals.seq % RECENT];

	for (i = 0; i < nr_suspects; i++) {
		suspects[i]->user_shift = shift;
		suspects[i]->window = window;
		suspects[i]->candidates = candidates;
		keep_shift(suspects[i]);
	}
}

/* The oldest operation after @seq; of several copies, the one that says most. */
const struct pa_operation_record *pa_journal_after(u64 seq)
{
	const struct pa_operation_record *slot, *best = NULL;

	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++) {
		if (slot->seq <= seq)
			continue;
		if (!best || slot->seq < best->seq ||
		    (slot->seq == best->seq && has_user_shift(slot)))
			best = slot;
	}
	return best;
}
