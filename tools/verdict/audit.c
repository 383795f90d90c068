// SPDX-License-Identifier: GPL-2.0-only
/* Confirms a mismatch by further passes, and notices losses between them. */
#include "verdict/audit.h"

/* Longer than a preempted task waits, and than perf's own delayed work. */
#define SPAN_NS INT64_C(2000000000)
#define PASSES_AT_REST 3
#define PASSES_IF_RESTLESS 6
#define MAX_BUSY_PASSES 3
/* As many as fit into the span where captures are fast. */
#define PASSES_IF_BUSY 8

void audit_lose(struct audit *audit, const char *loss)
{
	if (loss && !audit->lost)
		audit->lost = xstrdup(loss);
}

static bool is_harmless(const struct loss *loss)
{
	return !compare_text(loss->name, "tasks_skipped") ||
	       !compare_text(loss->name, "stacks_dropped");
}

int64_t count_losses(const struct snapshot *snap)
{
	int64_t sum = 0;

	for_each(loss, snap->losses)
		sum += is_harmless(loss) ? 0 : loss->count;
	return sum;
}

/* Another reader may have been told of a loss in our place. */
static const char *lost_between(const struct snapshot *before,
				const struct snapshot *after)
{
	const struct loss *old = before->losses.at;
	size_t left = before->losses.count;

	if (!snapshot_same_load(&before->header, &after->header))
		return "reloaded";
	for_each(loss, after->losses) {
		for (; left && compare_text(old->name, loss->name) < 0; left--)
			old++;
		if (left && !compare_text(old->name, loss->name) &&
		    loss->count > old->count && !is_harmless(loss))
			return loss->name;
	}
	return NULL;
}

static const char *lost_in(const struct snapshot *snap)
{
	if (snap->header.complete || snap->header.repaired)
		return NULL;
	for_each(loss, snap->losses)
		if (loss->pending && loss->name && !is_harmless(loss))
			return loss->name;
	return "incomplete";
}

static int64_t margins_of(const struct reading *reading)
{
	return reading->above + reading->below;
}

/* Occasional wrong passes must not add up, but a busy count gets the full time. */
static void note_busy(const struct audit *audit, struct mismatch *mismatch,
		      int64_t time_ns)
{
	if (++mismatch->times_busy <= MAX_BUSY_PASSES)
		return;
	mismatch->times_off = 0;
	if (audit->passes + 1 >= PASSES_IF_BUSY &&
	    llabs(time_ns - audit->first.snap->header.time_ns) >= SPAN_NS)
		mismatch->outcome = OUTCOME_BUSY;
}

/* Returns whether the count is surely off in the pass that @now is of. */
static bool follow(const struct audit *audit, struct mismatch *mismatch,
		   const struct reading *now, int64_t time_ns)
{
	struct reading *best = mismatch->reading;
	bool moved;

	if (reading_utmost(now, mismatch->sign) <= 0) {
		mismatch->outcome = OUTCOME_CLEARED;
		return false;
	}
	moved = now->progress != best->progress;
	best->progress = now->progress;
	mismatch->restless |= margins_of(now) ||
			      now->observed != best->observed;
	if (moved || reading_is_off(now) != mismatch->sign) {
		note_busy(audit, mismatch, time_ns);
		return false;
	}
	if (!mismatch->times_off++)
		mismatch->off_since_ns = time_ns;
	/* Another stage of the fault counts something else. */
	if (!now->rule->key == !best->rule->key &&
	    (mismatch->times_off == 1 || margins_of(now) < margins_of(best))) {
		best->expected = now->expected;
		best->observed = now->observed;
		best->above = now->above;
		best->below = now->below;
		best->old = now->old;
	}
	return true;
}

static void add_mismatch(struct audit *audit, struct reading *reading)
{
	struct mismatch *mismatch = array_add(audit->mismatches);

	mismatch->reading = reading;
	mismatch->sign = sign_of(reading_excess(reading));
	if (reading->journalled)
		mismatch->outcome = OUTCOME_CONFIRMED;
	else if (reading->unseen && mismatch->sign > 0)
		mismatch->outcome = OUTCOME_UNSEEN;
	else
		follow(audit, mismatch, reading,
		       audit->first.snap->header.time_ns);
}

void audit_begin(struct audit *audit, const struct snapshot *first,
		 const struct baseline *baseline)
{
	static const struct baseline none;

	*audit = (struct audit){ .baseline = baseline ?: &none, .passes = 1 };
	audit_lose(audit, lost_in(first));
	if (audit->baseline->is_own) {
		audit_lose(audit, lost_in(audit->baseline->snap));
		audit_lose(audit, lost_between(audit->baseline->snap, first));
	}
	pass_take_since(&audit->first, first, audit->baseline);
	for_each(reading, audit->first.readings)
		if (reading_excess(reading) || reading->journalled)
			add_mismatch(audit, reading);
}

void audit_free(struct audit *audit)
{
	pass_free(&audit->first);
	free(audit->mismatches.at);
	free(audit->lost);
}

bool audit_is_open(const struct audit *audit)
{
	for_each(mismatch, audit->mismatches)
		if (mismatch->outcome == OUTCOME_OPEN)
			return !audit->lost;
	return false;
}

static void add_pass(struct audit *audit, const struct snapshot *snap,
		     bool saved)
{
	int64_t time_ns = snap->header.time_ns;
	struct pass pass;

	pass_take_since(&pass, snap, audit->baseline);
	for_each(mismatch, audit->mismatches) {
		const struct reading *now = pass_find(&pass, mismatch->reading);

		if (mismatch->outcome != OUTCOME_OPEN)
			continue;
		/* It may have broken since, and nothing older can tell. */
		if (saved && mismatch->times_off &&
		    reading_utmost(now, mismatch->sign) <= 0)
			mismatch->sign = 0;
		if (!mismatch->sign || !follow(audit, mismatch, now, time_ns) ||
		    llabs(time_ns - mismatch->off_since_ns) < SPAN_NS)
			continue;
		if (saved || mismatch->times_off >=
				     (mismatch->restless ? PASSES_IF_RESTLESS :
							   PASSES_AT_REST))
			mismatch->outcome = OUTCOME_CONFIRMED;
	}
	pass_free(&pass);
	audit->passes++;
}

void audit_add_later(struct audit *audit, const struct snapshot *snap)
{
	audit_lose(audit, lost_in(snap));
	audit_lose(audit, lost_between(audit->first.snap, snap));
	add_pass(audit, snap, false);
}

void audit_add_earlier(struct audit *audit, const struct snapshot *snap)
{
	/* The ids of contexts and buffers hold for one load only. */
	if (!lost_in(snap) &&
	    snapshot_same_load(&audit->first.snap->header, &snap->header))
		add_pass(audit, snap, true);
}
