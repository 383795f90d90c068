// SPDX-License-Identifier: GPL-2.0-only
/* Lists what a verdict does not cover, each with a stable name. */
#include "check/calibration.h"
#include "check/coverage.h"
#include "check/tally.h"
#include "snapshot/notes.h"

/* The other features change what is shown, not what is judged. */
static const struct {
	const char *name, *unjudged;
} features[] = {
	{ "journal", "the operation behind a drift, and who paid" },
	{ "buffer_layout", "the counts inside buffers" },
	{ "global_counters", "global counters" },
	{ "breakpoint_slots", "breakpoint slots" },
	{ "all_users", "users without a task or a buffer" },
	{ "task_references", "references on tasks" },
	{ "module_references", "references on modules" },
};

bool is_not_covered_name(const char *name)
{
	static const char *const names[] = {
		"before_load",	      "busy",
		"calibration",	      "census",
		"counts_differently", "debugger_slots",
		"foreign_references", "hidden_holders",
		"hidden_mappings",    "maps_unread",
		"older_events",	      "past_loss",
		"shared_counter",     "unconfirmed",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(names[i], name))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (!strcmp(features[i].name, name))
			return true;
	return false;
}

static void add_features(struct json_object *to, const struct snapshot *snap)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		const struct feature *feature =
			snapshot_feature(snap, features[i].name);

		if (feature && !feature->available)
			json_put_remark(to, feature->name, 1,
					scratch("%s (needs %s)",
						features[i].unjudged,
						feature->needs ?: "?"));
	}
	remark_on_census(to, snap);
}

static void add_holders(struct json_object *to, const struct pass *pass)
{
	int64_t events = 0, buffers = 0;

	for_each(event, pass->snap->events)
		events += event->origin == ORIGIN_OPEN && !event->nr_holders &&
			  event_is_installed(event) && !event->opening &&
			  !event->churn && event->state != STATE_DEAD;
	json_put_remark(to, "hidden_holders", events,
			scratch("%s with no visible holder (a socket, io_uring, a running call)",
				counted(events, "event")));

	for_each(buffer, pass->snap->buffers)
		buffers += !buffer->churn && hidden_mappings(pass, buffer);
	json_put_remark(to, "hidden_mappings", buffers,
			scratch("%s mapped out of sight, as by an exiting process",
				counted(buffers, "buffer")));
}

static void add_shared_counts(struct json_object *to, const struct pass *pass)
{
	const struct snapshot *snap = pass->snap;
	int64_t users = 0;

	for_each(user, snap->users)
		users += (user->unpriced || snapshot_shares_counter(snap)) &&
			 user->charged > user->in_buffers;
	json_put_remark(to, "shared_counter", users,
			scratch("a surplus of %s that may be io_uring's, BPF's or older",
				counted(users, "user")));
	json_put_remark(to, "foreign_references",
			pass->gaps[GAP_FOREIGN_REFERENCES],
			scratch("%s, taken during perf's calls but perhaps by others",
				counted(pass->gaps[GAP_FOREIGN_REFERENCES],
					"module or task count")));
	json_put_remark(to, "debugger_slots", pass->gaps[GAP_DEBUGGER_SLOTS],
			scratch("breakpoint slots of %s that a kernel debugger may be using",
				counted(pass->gaps[GAP_DEBUGGER_SLOTS],
					"CPU")));
}

/* No list leads to what leaked while the hooks were not watching. */
static void add_unwatched_times(struct json_object *to,
				const struct audit *audit)
{
	const struct snapshot *snap = audit->first.snap,
			      *since = audit->baseline->snap;

	json_put_remark(to, "before_load",
			!since && (snap->header.unseen_events > 0 ||
				   audit->first.gaps[GAP_OLDER_REFERENCES]),
			"buffers, contexts and references that leaked before the load");
	json_put_remark(to, "past_loss",
			count_losses(snap) > (since ? count_losses(since) : 0),
			"what leaked or drifted while the module was losing records");
}

static void add_difference(const struct audit *audit,
			   const struct calibration *calibration,
			   const char **names, int64_t *count)
{
	if (!or_zero(calibration->offset) ||
	    !counts_differently(audit, calibration->name) ||
	    strstr(*names, scratch(" %s,", calibration->name)) || ++*count > 8)
		return;
	*names = scratch("%s %s,", *names, calibration->name);
}

static void add_calibration(struct json_object *to, const struct audit *audit)
{
	const char *names = "";
	int64_t count = 0;

	for_each(calibration, audit->first.snap->calibrations)
		add_difference(audit, calibration, &names, &count);
	for_each(calibration, audit->calibrations)
		add_difference(audit, calibration, &names, &count);
	json_put_remark(to, "counts_differently", count,
			scratch("this kernel counts differently:%.*s",
				(int)strlen(names) - 1, names));
	json_put_remark(to, "calibration", !!audit->calibration_error,
			scratch("whether this kernel counts differently (a test event failed: %s)",
				strerror(audit->calibration_error)));
}

static void add_mismatches(struct json_object *to, const struct audit *audit)
{
	int64_t busy = 0, unseen = 0, unconfirmed = 0, unread = 0;
	const struct reading *example = NULL;

	for_each(mismatch, audit->mismatches) {
		bool open = mismatch->outcome == OUTCOME_OPEN;

		if (mismatch->outcome == OUTCOME_BUSY ||
		    (open && !mismatch->times_off)) {
			example = example ?: mismatch->reading;
			busy++;
		}
		unconfirmed += open && mismatch->times_off;
		unseen += mismatch->outcome == OUTCOME_UNSEEN;
		unread += mismatch->outcome == OUTCOME_CONFIRMED &&
			  mismatch->reading->rule->class == MAPS_UNREAD;
	}
	if (example)
		json_put_remark(to, "busy", busy,
				scratch("%s that never stood still, such as %s",
					counted(busy, "count"),
					class_names[example->rule->class]));
	json_put_remark(to, "older_events", unseen,
			scratch("%s with a surplus that an event older than the module may explain",
				counted(unseen, "count")));
	json_put_remark(to, "unconfirmed", unconfirmed,
			scratch("%s found wrong in one pass only",
				counted(unconfirmed, "count")));
	remark_on_unread_maps(to, unread);
}

void collect_not_covered(struct json_object *to, const struct audit *audit)
{
	add_features(to, audit->first.snap);
	add_holders(to, &audit->first);
	add_shared_counts(to, &audit->first);
	add_unwatched_times(to, audit);
	add_calibration(to, audit);
	add_mismatches(to, audit);
}
