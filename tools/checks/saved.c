// SPDX-License-Identifier: GPL-2.0-only
/* The records that the tools add to a snapshot: see docs/format.md. */
#include "checks/finding.h"
#include "snapshot/fields.h"

static const char *const ruling_names[] = {
	[RULING_OPEN] = "open",	      [RULING_CONFIRMED] = "confirmed",
	[RULING_CLEARED] = "cleared", [RULING_BUSY] = "busy",
	[RULING_UNSEEN] = "unseen",   [RULING_DIFFERENT] = "different",
};

static void save(const struct record_kind *kind, const void *record, FILE *out)
{
	struct json_object *json = json_new();

	json_put_text(json, "record", kind->name);
	put_fields(json, kind, record, false);
	fprintf(out, "%s\n", json_line(json));
	json_object_put(json);
}

static void save_suspect(const struct accused *suspect, int64_t observed,
			 FILE *out)
{
	const struct reading *reading = suspect->reading;
	const struct suspect record = {
		.id = reading->id,
		.part = reading->part,
		.class = finding_class_name(reading->class),
		.object = object_names[reading->object],
		.ruling = ruling_names[suspect->ruling],
		.expected = reading->expected,
		.observed = observed,
	};

	save(record_kind_named("suspect"), &record, out);
}

static void save_confirmation(const struct trial *trial, int findings,
			      FILE *out)
{
	const struct confirmation record = {
		.passes = trial->passes,
		.lost = trial->lost,
		.findings = findings,
	};

	save(record_kind_named("confirmation"), &record, out);
}

void trial_save(const struct trial *trial, FILE *out)
{
	for_each(calibration, trial->calibrations)
		save(record_kind_named("calibration"), calibration, out);
	if (trial->passes == 1)
		return;
	save_confirmation(trial, ABSENT, out);
	for_each(suspect, trial->suspects)
		save_suspect(suspect, suspect->reading->observed, out);
}

/* A snapshot that has only its header, its losses and what is wrong. */
void trial_save_findings(const struct trial *trial, size_t findings, FILE *out)
{
	const struct snapshot *snap = trial->first.snap;
	size_t lines = 2 + snap->losses.count;

	save(record_kind_named("header"), &snap->header, out);
	for_each(loss, snap->losses)
		save(record_kind_named("loss"), loss, out);
	save_confirmation(trial, (int)findings, out);
	for_each(suspect, trial->suspects) {
		const struct reading *reading = suspect->reading;

		if (suspect->ruling != RULING_CONFIRMED ||
		    reading->class == MAPS_UNREAD)
			continue;
		save_suspect(suspect, reading->expected + excess_of(reading),
			     out);
		lines++;
	}
	fprintf(out, "{\"record\":\"end\",\"count\":%zu}\n", lines);
}

/* The order of the snapshot's suspect records. */
static int compare_saved(const void *key, const void *record)
{
	const struct reading *reading = key;
	const struct suspect *saved = record;

	return compare_numbers(reading->id, saved->id)		   ?:
		       compare_numbers(reading->part, saved->part) ?:
		       compare_text(finding_class_name(reading->class), saved->class) ?:
		       compare_text(object_names[reading->object],
				    saved->object);
}

const struct suspect *saved_suspect(const struct snapshot *snap,
				    const struct reading *like)
{
	if (!snap->suspects.count)
		return NULL;
	return bsearch(like, snap->suspects.at, snap->suspects.count,
		       sizeof(struct suspect), compare_saved);
}

static void restore_suspect(struct trial *trial, struct accused *suspect)
{
	const struct suspect *saved =
		saved_suspect(trial->first.snap, suspect->reading);

	if (!saved || suspect->ruling != RULING_OPEN)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(ruling_names); i++) {
		if (!compare_text(saved->ruling, ruling_names[i]))
			trial_rule(trial, suspect, i);
	}
	if (known(saved->expected) && known(saved->observed)) {
		suspect->reading->expected = saved->expected;
		suspect->reading->observed = saved->observed;
	}
}

void trial_restore(struct trial *trial)
{
	const struct snapshot *snap = trial->first.snap;

	for_each(confirmation, snap->confirmations) {
		trial_lose(trial, confirmation->lost);
		if (confirmation->passes > 1)
			trial->passes = confirmation->passes;
	}
	for_each(suspect, trial->suspects)
		restore_suspect(trial, suspect);
}
