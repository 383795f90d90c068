// SPDX-License-Identifier: GPL-2.0-only
/* The "confirmation" and "suspect" records of docs/format.md. */
#include "checks/finding.h"

static const char *const ruling_names[] = {
	[RULING_OPEN] = "open",	      [RULING_CONFIRMED] = "confirmed",
	[RULING_CLEARED] = "cleared", [RULING_BUSY] = "busy",
	[RULING_UNSEEN] = "unseen",
};

static void write_record(struct json_object *record, FILE *out)
{
	fprintf(out, "%s\n", json_line(record));
	json_object_put(record);
}

static void save_suspect(const struct accused *suspect, FILE *out)
{
	const struct reading *reading = suspect->reading;
	struct json_object *record = json_new();

	json_put_text(record, "record", "suspect");
	json_put_text(record, "class", finding_class_name(reading->class));
	json_put_text(record, "object", object_names[reading->object]);
	if (known(reading->id))
		json_put_number(record, "id", reading->id);
	if (known(reading->part))
		json_put_number(record, "part", reading->part);
	json_put_text(record, "ruling", ruling_names[suspect->ruling]);
	json_put_number(record, "expected", reading->expected);
	json_put_number(record, "observed", reading->observed);
	write_record(record, out);
}

void trial_save(const struct trial *trial, FILE *out)
{
	struct json_object *record;

	if (trial->passes == 1)
		return;
	record = json_new();
	json_put_text(record, "record", "confirmation");
	json_put_number(record, "passes", trial->passes);
	if (trial->lost)
		json_put_text(record, "lost", trial->lost);
	write_record(record, out);
	for_each(suspect, trial->suspects)
		save_suspect(suspect, out);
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

static void restore_suspect(struct trial *trial, struct accused *suspect)
{
	const struct snapshot *snap = trial->first.snap;
	const struct suspect *saved =
		bsearch(suspect->reading, snap->suspects.at,
			snap->suspects.count, sizeof(*saved), compare_saved);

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
	if (!snap->suspects.count)
		return;
	for_each(suspect, trial->suspects)
		restore_suspect(trial, suspect);
}
