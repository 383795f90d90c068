// SPDX-License-Identifier: GPL-2.0-only
/* What a verdict does not cover. */
#include "checks/finding.h"

static void add_features(struct json_object *to, const struct snapshot *snap)
{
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

static void add_shared_counts(struct json_object *to,
			      const struct snapshot *snap)
{
	int64_t users = 0, modules = 0;

	for_each(user, snap->users)
		users += (user->unpriced || snapshot_shares_counter(snap)) &&
			 user->charged > user->in_buffers;
	json_put_remark(to, "shared_counter", users,
			scratch("a surplus of %s that may be io_uring's, BPF's or older",
				counted(users, "user")));

	for_each(item, snap->borrowed)
		modules += item->stray_refs > 0 && item->foreign_refs;
	json_put_remark(to, "foreign_references", modules,
			scratch("%s whose count moved both in perf's calls and outside them",
				counted(modules, "module")));
}

static void add_suspects(struct json_object *to, const struct trial *trial)
{
	int64_t busy = 0, unseen = 0, unconfirmed = 0, unread = 0;
	const struct reading *example = NULL;

	for_each(suspect, trial->suspects) {
		bool open = suspect->ruling == RULING_OPEN;

		if (suspect->ruling == RULING_BUSY ||
		    (open && !suspect->proofs)) {
			example = example ?: suspect->reading;
			busy++;
		}
		unconfirmed += open && suspect->proofs;
		unseen += suspect->ruling == RULING_UNSEEN;
		unread += suspect->ruling == RULING_CONFIRMED &&
			  suspect->reading->class == MAPS_UNREAD;
	}
	if (example)
		json_put_remark(to, "busy", busy,
				scratch("%s that never stood still, such as %s",
					counted(busy, "count"),
					finding_class_name(example->class)));
	json_put_remark(to, "older_events", unseen,
			scratch("%s with a surplus that an event older than the module may explain",
				counted(unseen, "count")));
	json_put_remark(to, "unconfirmed", unconfirmed,
			scratch("%s seen in one pass only",
				counted(unconfirmed, "suspect")));
	remark_on_unread_maps(to, unread);
}

void collect_not_covered(struct json_object *to, const struct trial *trial)
{
	add_features(to, trial->first.snap);
	add_holders(to, &trial->first);
	add_shared_counts(to, trial->first.snap);
	add_suspects(to, trial);
}
