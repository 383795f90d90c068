// SPDX-License-Identifier: GPL-2.0-only
/*
 * What every report says beside its answer: what is legal but wasteful, such as
 * events that count nothing or slow forks, and what the snapshot cannot show.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/text.h"
#include "snapshot/notes.h"

static bool on_removed_cgroup(const struct event *event)
{
	return event->cgroup_removed;
}

static bool on_deleted_file(const struct event *event)
{
	return event->probe_deleted;
}

static bool in_error(const struct event *event)
{
	return event->state == STATE_ERROR && !event->detached;
}

static bool lost_its_cpu(const struct event *event)
{
	return event->detached && !known(event->target_tid) && !event->churn &&
	       (event->state == STATE_OFF || event->state == STATE_ERROR);
}

static bool lost_its_pmu(const struct event *event)
{
	return event->state == STATE_REVOKED;
}

static const struct note {
	const char *name;
	bool (*applies)(const struct event *event);
	const char *words;
} notes[] = {
	{ "exited_target", event_outlived_task,
	  "on a task that has exited or left it at exec" },
	{ "removed_cgroup", on_removed_cgroup, "on a removed cgroup" },
	{ "deleted_file", on_deleted_file, "on a deleted file" },
	{ "error_state", in_error, "in the error state, counting nothing" },
	{ "offline_cpu", lost_its_cpu, "on a CPU that went offline" },
	{ "revoked", lost_its_pmu, "on a PMU that is gone" },
};

static void add_note(struct json_object *to, const struct snapshot *snap,
		     const struct note *note)
{
	const struct event *first = NULL;
	struct party party;
	int64_t count = 0;

	for_each(event, snap->events) {
		if (event_is_copy(event) || !event_is_installed(event) ||
		    event->state == STATE_DEAD || event->opening ||
		    !note->applies(event))
			continue;
		first = first ?: event;
		count++;
	}
	if (!first)
		return;
	party = event_party(snap, first);
	json_put_remark(to, note->name, count,
			scratch("%s open %s; %s has event %" PRId64,
				counted(count, "event"), note->words,
				known(party.pid) ?
					task_words(party.comm, party.pid) :
					party.comm,
				first->id));
}

/* Fewer than this are the ordinary cost of counting a process. */
#define MANY_INHERITED 32

/* Names the task whose threads and children copy most. */
static void add_inheritance(struct json_object *to, const struct snapshot *snap)
{
	int64_t *counts = xcalloc(snap->contexts.count, sizeof(*counts));
	const struct context *heir = NULL;
	const struct event *example = NULL;
	int64_t most = MANY_INHERITED - 1;
	struct party party;

	for_each(event, snap->events) {
		const struct context *context = event->ctx;

		if (!context || !known(context->pid) || event->detached ||
		    !event_has_flag(event, "inherit") ||
		    ++counts[context - snap->contexts.at] <= most)
			continue;
		most++;
		heir = context;
		example = event;
	}
	free(counts);
	if (!heir)
		return;
	party = event_party(snap, example);
	json_put_remark(to, "inherited_events", most,
			scratch("each new thread or child of %s copies %s (%s); "
				"%s has event %" PRId64,
				task_words(heir->comm, heir->pid),
				counted(most, "event"),
				human_bytes(most *
					    or_zero(snap->header.event_bytes)),
				task_words(party.comm, party.pid),
				example->root->id));
}

struct json_object *find_notes(const struct snapshot *snapshot)
{
	struct json_object *list = must(json_object_new_array());

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		add_note(list, snapshot, &notes[i]);
	add_inheritance(list, snapshot);
	return list;
}

void remark_on_census(struct json_object *to, const struct snapshot *snap)
{
	json_put_remark(to, "census", !snap->header.census,
			"events older than the module that no list reaches");
}

void remark_on_unread_maps(struct json_object *to, int64_t tasks)
{
	json_put_remark(to, "maps_unread", tasks,
			scratch("the mappings of %s whose address space stayed locked",
				counted(tasks, "task")));
}
