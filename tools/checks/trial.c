// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "checks/trial.h"
#include "output/text.h"

/* Longer than a preempted task waits, and than perf's own delayed work. */
#define SPAN_NS INT64_C(2000000000)
#define PROOFS_AT_REST 3
#define PROOFS_IF_RESTLESS 6
#define MAX_DOUBTS 3

static int64_t slack_of(const struct reading *reading)
{
	return reading->above + reading->below;
}

/* How far the true discrepancy may go that way, whatever was in flight. */
static int64_t utmost(const struct reading *reading, int sign)
{
	return sign * reading_excess(reading) +
	       (sign > 0 ? reading->below : reading->above);
}

static bool refutes(const struct reading *reading, int sign)
{
	return !reading || utmost(reading, sign) <= 0;
}

/* Bounds the discrepancy of that sign which the baseline had at its end. */
static void bound_old(const struct baseline *baseline,
		      const struct reading *like, int sign, int64_t *least,
		      int64_t *most)
{
	*least = 0;
	*most = INT64_MAX;
	for (int i = baseline->count - 1; i >= 0; i--) {
		const struct reading *old =
			pass_find(&baseline->passes[i], like);
		int64_t top = refutes(old, sign) ? 0 : utmost(old, sign);
		int64_t bottom = old ? -utmost(old, -sign) : 0;

		/* It has changed since, so this pass says nothing of the end. */
		if (top < *least || bottom > *most)
			return;
		if (bottom > *least)
			*least = bottom;
		if (top < *most)
			*most = top;
	}
}

/* A reference too many turns into a leak when its object is closed. */
static enum finding_class before_close(const struct reading *reading)
{
	switch (reading->class) {
	case LEAKED_EVENT:
		return EVENT_REFCOUNT;
	case VANISHED_EVENT:
		return LEAKED_EVENT;
	case LEAKED_CONTEXT:
		return CONTEXT_REFCOUNT;
	case LEAKED_BUFFER:
		return BUFFER_REFCOUNT;
	default:
		return reading->class;
	}
}

static void set_aside(const struct snapshot *cleared, struct reading *reading)
{
	const struct suspect *old = saved_suspect(cleared, reading);
	struct reading earlier = *reading;

	earlier.class = before_close(reading);
	old = old ?: saved_suspect(cleared, &earlier);
	if (old && sign_of(old->observed - old->expected) ==
			   sign_of(reading_excess(reading)))
		reading->old = old->observed - old->expected;
}

/* Leaves in @reading only what is new since the baseline. */
static void discount(const struct trial *trial, struct reading *reading)
{
	const struct baseline *baseline = trial->baseline;
	int sign = sign_of(reading_excess(reading));
	int64_t least, most;

	if (trial->cleared)
		set_aside(trial->cleared, reading);
	if (!baseline || reading->class == MAPS_UNREAD)
		return;
	/* An event that is older than the module takes no new reference. */
	if (snapshot_has(baseline->snap, "births"))
		reading->unseen = false;
	if (!sign)
		return;
	bound_old(baseline, reading, sign, &least, &most);
	reading->old = sign * least;
	if (sign > 0)
		reading->above += most - least;
	else
		reading->below += most - least;
}

static void take_pass(const struct trial *trial, struct pass *pass,
		      const struct snapshot *snap)
{
	const struct snapshot *since = trial_since(trial);

	pass_take(pass, snap, since ? since->header.journal_seq : 0);
	for_each(reading, pass->readings)
		discount(trial, reading);
}

void trial_lose(struct trial *trial, const char *what)
{
	if (what && !trial->lost)
		trial->lost = xstrdup(what);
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
	for_each(loss, snap->losses) {
		if (loss->pending && loss->name && !is_harmless(loss))
			return loss->name;
	}
	return "incomplete";
}

void trial_rule(struct trial *trial, struct accused *suspect,
		enum ruling ruling)
{
	if (suspect->ruling != RULING_OPEN || ruling == RULING_OPEN)
		return;
	suspect->ruling = ruling;
	trial->nr_open--;
}

/* Occasional proofs must not add up, but a blur gets the full time to lift. */
static void doubt(struct trial *trial, struct accused *suspect, int64_t time_ns)
{
	if (++suspect->doubts <= MAX_DOUBTS)
		return;
	suspect->proofs = 0;
	if (llabs(time_ns - trial->first.snap->header.time_ns) >= SPAN_NS)
		trial_rule(trial, suspect, RULING_BUSY);
}

/* Returns whether @now proves the suspect. */
static bool weigh(struct trial *trial, struct accused *suspect,
		  const struct reading *now, int64_t time_ns)
{
	struct reading *best = suspect->reading;
	bool moved;

	if (refutes(now, suspect->sign)) {
		trial_rule(trial, suspect, RULING_CLEARED);
		return false;
	}
	moved = now->progress != best->progress;
	best->progress = now->progress;
	suspect->restless |= slack_of(now) || now->observed != best->observed;
	if (moved || reading_proves(now) != suspect->sign) {
		doubt(trial, suspect, time_ns);
		return false;
	}
	if (!suspect->proofs++)
		suspect->first_proof_ns = time_ns;
	if (suspect->proofs == 1 || slack_of(now) < slack_of(best)) {
		best->expected = now->expected;
		best->observed = now->observed;
		best->above = now->above;
		best->below = now->below;
		best->old = now->old;
	}
	return true;
}

static void accuse(struct trial *trial, struct reading *reading)
{
	int sign = sign_of(reading_excess(reading));
	struct accused *suspect;

	if (!sign && !reading->witnessed)
		return;
	suspect = array_add(trial->suspects);
	suspect->reading = reading;
	suspect->sign = sign;
	if (reading->witnessed) {
		suspect->ruling = RULING_CONFIRMED;
	} else if (reading->unseen && sign > 0) {
		suspect->ruling = RULING_UNSEEN;
	} else {
		trial->nr_open++;
		weigh(trial, suspect, reading,
		      trial->first.snap->header.time_ns);
	}
}

void trial_begin(struct trial *trial, const struct snapshot *first,
		 const struct baseline *baseline,
		 const struct snapshot *cleared)
{
	*trial = (struct trial){ .baseline = baseline,
				 .cleared = cleared,
				 .passes = 1 };
	trial_lose(trial, lost_in(first));
	if (baseline) {
		trial_lose(trial, lost_in(baseline->snap));
		trial_lose(trial, lost_between(baseline->snap, first));
	}
	take_pass(trial, &trial->first, first);
	for_each(reading, trial->first.readings)
		accuse(trial, reading);
}

void trial_free(struct trial *trial)
{
	pass_free(&trial->first);
	free(trial->suspects.at);
	for_each(calibration, trial->calibrations)
		free((char *)calibration->name);
	free(trial->calibrations.at);
	free(trial->lost);
}

bool trial_is_open(const struct trial *trial)
{
	return trial->nr_open && !trial->lost;
}

static bool is_proven(const struct accused *suspect, int64_t time_ns,
		      bool saved)
{
	return llabs(time_ns - suspect->first_proof_ns) >= SPAN_NS &&
	       (saved ||
		suspect->proofs >= (suspect->restless ? PROOFS_IF_RESTLESS :
							PROOFS_AT_REST));
}

static void hear(struct trial *trial, const struct snapshot *snap, bool saved)
{
	int64_t time_ns = snap->header.time_ns;
	struct pass pass;

	take_pass(trial, &pass, snap);
	for_each(suspect, trial->suspects) {
		const struct reading *now;

		if (suspect->ruling != RULING_OPEN)
			continue;
		now = pass_find(&pass, suspect->reading);
		/* It may have broken since, and nothing older can tell. */
		if (saved && suspect->proofs && refutes(now, suspect->sign))
			suspect->sign = 0;
		if (!suspect->sign || !weigh(trial, suspect, now, time_ns))
			continue;
		if (is_proven(suspect, time_ns, saved))
			trial_rule(trial, suspect, RULING_CONFIRMED);
	}
	pass_free(&pass);
	trial->passes++;
}

void trial_hear(struct trial *trial, const struct snapshot *snap)
{
	trial_lose(trial, lost_in(snap));
	trial_lose(trial, lost_between(trial->first.snap, snap));
	hear(trial, snap, false);
}

void trial_hear_earlier(struct trial *trial, const struct snapshot *snap)
{
	/* The ids of contexts and buffers hold for one load only. */
	if (!lost_in(snap) &&
	    snapshot_same_load(&trial->first.snap->header, &snap->header))
		hear(trial, snap, true);
}

bool baseline_add(struct baseline *baseline, struct snapshot *snap)
{
	struct pass *pass = &baseline->passes[baseline->count++];
	bool unclear = !snap->header.complete;

	snapshot_free(baseline->snap);
	baseline->snap = snap;
	pass_take(pass, snap, snap->header.journal_seq);
	for_each(reading, pass->readings)
		unclear |= slack_of(reading) > 0;
	return unclear && baseline->count < BASELINE_PASSES;
}

void baseline_free(struct baseline *baseline)
{
	for (int i = 0; i < baseline->count; i++)
		pass_free(&baseline->passes[i]);
	snapshot_free(baseline->snap);
}
