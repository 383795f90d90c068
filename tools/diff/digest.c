// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides what the diff compares. It leaves out whatever moves while nobody
 * opens, closes or maps anything: ages, counts, scheduling, and references
 * that a running call holds.
 */
#include <stdlib.h>
#include <string.h>

#include "diff/digest.h"
#include "output/text.h"
#include "snapshot/fields.h"

static const char *const no_yes[] = { "no", "yes" };

/* Each digest_...() below lists its values in this order. */
/* clang-format off */
const struct object_info object_infos[NR_OBJECTS] = {
	[OBJECT_USER] = { "user", {
		{ "charged", VALUE_BALANCE },
		{ "in_buffers", VALUE_AMOUNT },
	} },
	[OBJECT_TASK] = { "task", {
		{ "pinned_vm", VALUE_BALANCE },
		{ "locked_vm", VALUE_AMOUNT },
		{ "watching", VALUE_AMOUNT },
		{ "opened", VALUE_AMOUNT },
		{ "held", VALUE_AMOUNT },
	} },
	[OBJECT_CONTEXT] = { "context", {
		{ "nr_events", VALUE_AMOUNT },
		{ "refcount", VALUE_COUNT },
		{ "task_state", VALUE_NAME, task_state_names },
	} },
	[OBJECT_EVENT] = { "event", {
		{ "state", VALUE_NAME, event_state_names },
		{ "target_state", VALUE_NAME, task_state_names },
		{ "refcount", VALUE_COUNT },
		{ "holders", VALUE_COUNT },
		{ "mmap_count", VALUE_COUNT },
		{ "holder_pid", VALUE_NAME },
		{ "buffer", VALUE_NAME },
		{ "program", VALUE_NAME },
		{ "detached", VALUE_COUNT, no_yes },
		{ "cgroup_removed", VALUE_COUNT, no_yes },
	} },
	[OBJECT_BUFFER] = { "buffer", {
		{ "data_pages", VALUE_AMOUNT },
		{ "aux_pages", VALUE_AMOUNT },
		{ "user_pages", VALUE_AMOUNT },
		{ "pinned_pages", VALUE_AMOUNT },
		{ "refcount", VALUE_COUNT },
		{ "aux_refcount", VALUE_COUNT },
		{ "mmap_count", VALUE_COUNT },
		{ "aux_mmap_count", VALUE_COUNT },
	} },
	[OBJECT_COUNTER] = { "counter", {
		{ "value", VALUE_AMOUNT },
	} },
};

/* clang-format on */

/* An address space that perf charged or refunded, and when at the latest. */
struct touch {
	int64_t mm, time_ns;
};

struct maker {
	const struct snapshot *snap;
	const struct filter *filter;
	struct catalog *catalog;
	struct digest *digest;
	ARRAY(struct touch) touches;
	bool *concerned; /* per event: the filter's pid means it */
};

int compare_items(const struct item *a, const struct item *b)
{
	/* Counters have only a name. */
	if (!known(a->id) && !known(b->id))
		return compare_text(a->profile->label.kind,
				    b->profile->label.kind);
	return compare_numbers(a->id, b->id) ?:
					       compare_numbers(a->born, b->born);
}

/* @concerned: the filter's pid has to do with it, if not as its @pid. */
static struct item *add(struct maker *maker, const struct profile *profile,
			int64_t id, int pid, bool concerned)
{
	struct item *item =
		array_add(maker->digest->items[profile->label.object]);
	const struct filter *filter = maker->filter;

	item->id = id;
	item->pid = pid;
	item->profile = catalog_profile(maker->catalog, profile);
	item->involved = true;
	item->selected =
		(!known(filter->pid) || filter->pid == pid || concerned) &&
		(!known(filter->uid) || filter->uid == profile->label.uid);
	return item;
}

static int64_t less(int64_t count, int64_t passing)
{
	return known(count) ? count - passing : ABSENT;
}

static void digest_user(struct maker *maker, const struct user *user)
{
	int64_t charged = or_zero(user->charged);
	const struct profile profile = {
		{ OBJECT_USER, .uid = user->uid, .kind = user->counter },
		{ user->charged, user->in_buffers },
	};
	bool shared = compare_text(user->counter, "perf_mlock");

	add(maker, &profile, user->uid, ABSENT, false)->involved =
		or_zero(user->in_buffers) || user->unpriced || charged < 0 ||
		(charged && (!shared || user->shift));
}

static int compare_mms(const void *a, const void *b)
{
	return compare_numbers(((const struct touch *)a)->mm,
			       ((const struct touch *)b)->mm);
}

static void find_touches(struct maker *maker)
{
	size_t kept = 0;

	for_each(buffer, maker->snap->buffers) {
		*array_add(maker->touches) =
			(struct touch){ buffer->mm, INT64_MAX };
		*array_add(maker->touches) =
			(struct touch){ buffer->aux_mm, INT64_MAX };
	}
	for_each(op, maker->snap->operations) {
		*array_add(maker->touches) =
			(struct touch){ op->mm, op->time_ns };
		*array_add(maker->touches) =
			(struct touch){ op->paid_mm, op->time_ns };
	}
	array_sort(maker->touches, compare_mms);
	for_each(touch, maker->touches) {
		struct touch *all = maker->touches.at;

		if (!kept || all[kept - 1].mm != touch->mm)
			all[kept++] = *touch;
		else if (all[kept - 1].time_ns < touch->time_ns)
			all[kept - 1] = *touch;
	}
	maker->touches.count = kept;
}

/* An id of an address space can return, but only in a younger task. */
static bool was_touched(const struct maker *maker, const struct task *task)
{
	const struct touch key = { task->mm }, *touch;

	if (!known(task->mm) || !maker->touches.count)
		return false;
	touch = bsearch(&key, maker->touches.at, maker->touches.count,
			sizeof(key), compare_mms);
	return touch && touch->time_ns >= task->start_ns;
}

static void digest_task(struct maker *maker, const struct task *task)
{
	const struct task *leader = snapshot_task(maker->snap, task->pid);
	/* Threads share the counters, which would add up to a multiple. */
	bool counts = task == leader || !leader || !known(leader->pinned_vm);
	int64_t pinned = counts ? or_zero(task->pinned_vm) : 0;
	const struct profile profile = {
		{ OBJECT_TASK, .uid = task->uid, .comm = task->comm },
		{ counts ? task->pinned_vm : 0, counts ? task->locked_vm : 0,
		  task->watching, task->opened, task->held },
	};
	struct item *item = add(maker, &profile, task->tid, task->pid,
				task->tid == maker->filter->pid);

	item->born = task->start_ns;
	item->involved = task_uses_perf(task) || pinned < 0 ||
			 (pinned && was_touched(maker, task));
}

/* Clones swap tasks at any context switch, so the task is only a label. */
static void digest_context(struct maker *maker, const struct context *context)
{
	const struct task *task = snapshot_task(maker->snap, context->tid);
	bool of_cpu = known(context->cpu);
	const struct profile profile = {
		{ OBJECT_CONTEXT, .uid = task ? task->uid : ABSENT,
		  .comm = context->comm, .kind = of_cpu ? "cpu" : "task" },
		{ context->nr_events, less(context->refcount, context->pins),
		  context->task_state },
	};

	add(maker, &profile, context->id, context->pid,
	    context->tid == maker->filter->pid)
		->involved = !of_cpu || or_zero(context->nr_events) ||
			     profile.values[1] > 1;
}

/* Whoever forked has made a copy, which is news in a diff. */
static bool concerns(const struct maker *maker, const struct event *event)
{
	return maker->concerned[event - maker->snap->events.at] ||
	       pid_names(maker->filter->pid, event->creator_pid,
			 event->creator_tid);
}

static void digest_event(struct maker *maker, const struct event *event)
{
	struct party party = event_party(maker->snap, event);
	bool inherited = event_is_copy(event);
	const struct profile profile = {
		{ OBJECT_EVENT, inherited, party.uid, party.comm, event->kind },
		{ event->state == STATE_INACTIVE ? STATE_ACTIVE : event->state,
		  event->target_state ?: TASK_LIVE,
		  less(event->refcount, event->pending_work), event->nr_holders,
		  event->mmap_count, event->nr_holders ? party.pid : ABSENT,
		  event->buffer, event->program, event->detached,
		  event->cgroup_removed },
	};

	add(maker, &profile, event->id, party.pid, concerns(maker, event));
}

/* A buffer without an AUX area has no keys for that one's share. */
static int64_t both_areas(const struct buffer *buffer, int64_t data,
			  int64_t aux)
{
	return sum_known(data, or_zero(buffer->aux_pages) ? aux : or_zero(aux));
}

/* An AUX handle is open whenever its event is scheduled in. */
static void digest_buffer(struct maker *maker, const struct buffer *buffer,
			  const struct event *writer)
{
	struct party party = { buffer->comm, buffer->uid, buffer->pid };
	struct profile profile = {
		.values = { buffer->data_pages, buffer->aux_pages,
			    both_areas(buffer, buffer->user_pages,
				       buffer->aux_user_pages),
			    both_areas(buffer, buffer->pinned_pages,
				       buffer->aux_pinned_pages),
			    less(buffer->refcount, buffer->aux_active),
			    less(buffer->aux_refcount, buffer->aux_active),
			    buffer->mmap_count, buffer->aux_mmap_count },
	};

	/* Nobody saw who paid for a buffer older than the module. */
	if (!party.comm && writer)
		party = event_party(maker->snap, writer);
	profile.label = (struct label){
		.object = OBJECT_BUFFER,
		.uid = known(buffer->uid) ? buffer->uid : party.uid,
		.comm = party.comm,
	};
	add(maker, &profile, buffer->id, party.pid,
	    buffer->aux_pid == maker->filter->pid ||
		    (writer && concerns(maker, writer)));
}

static void digest_buffers(struct maker *maker)
{
	const struct snapshot *snap = maker->snap;
	const struct event **writers =
		xcalloc(snap->buffers.count, sizeof(const struct event *));

	for_each(event, snap->events) {
		const struct buffer *buffer =
			snapshot_buffer(snap, event->buffer);

		if (buffer && !writers[buffer - snap->buffers.at])
			writers[buffer - snap->buffers.at] = event;
	}
	for (size_t i = 0; i < snap->buffers.count; i++)
		digest_buffer(maker, &snap->buffers.at[i], writers[i]);
	free(writers);
}

static void digest_counter(struct maker *maker, const struct counter *counter)
{
	/* This one keeps 1 for a second after it would have reached 0. */
	bool lingers = !compare_text(counter->name, "perf_sched_count") &&
		       counter->value == or_zero(counter->events) + 1;
	const struct profile profile = {
		{ OBJECT_COUNTER, .uid = ABSENT, .kind = counter->name },
		{ less(counter->value, lingers) },
	};

	add(maker, &profile, ABSENT, ABSENT, false)->involved =
		or_zero(profile.values[0]);
}

static void copy_header(struct digest *digest, const struct snapshot *snap,
			struct catalog *catalog)
{
	const struct record_kind *kind = record_kind_named("header");

	digest->name = catalog_text(catalog, snap->name);
	digest->gaps = catalog_text(catalog, snapshot_gaps(snap));
	digest->header = snap->header;
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field = &kind->fields[i];
		const char *text = field_text(field, &snap->header);

		if (field->type == FIELD_TEXT)
			field_set_text(field, &digest->header,
				       catalog_text(catalog, text));
	}
}

void digest_make(struct digest *digest, const struct snapshot *snap,
		 const struct filter *filter, struct catalog *catalog)
{
	struct maker maker = { snap, filter, catalog, digest };

	*digest = (struct digest){ 0 };
	copy_header(digest, snap, catalog);
	find_touches(&maker);
	maker.concerned = events_of_pid(snap, filter->pid);
	for_each(user, snap->users)
		digest_user(&maker, user);
	for_each(task, snap->tasks)
		digest_task(&maker, task);
	for_each(context, snap->contexts)
		digest_context(&maker, context);
	for_each(event, snap->events)
		digest_event(&maker, event);
	digest_buffers(&maker);
	for_each(counter, snap->counters)
		digest_counter(&maker, counter);
	free(maker.concerned);
	free(maker.touches.at);
}

static int compare_counters(const void *a, const void *b)
{
	return compare_items(a, b);
}

void digest_add_unknown_counters(struct digest *digest,
				 const struct digest *other,
				 struct catalog *catalog)
{
	typeof(digest->items[0]) *own = &digest->items[OBJECT_COUNTER];
	size_t listed = own->count;

	for_each(counter, other->items[OBJECT_COUNTER]) {
		const struct profile unknown = { counter->profile->label,
						 { ABSENT } };
		struct item *item;

		if (listed && bsearch(counter, own->at, listed,
				      sizeof(*counter), compare_counters))
			continue;
		item = array_add(*own);
		*item = *counter;
		item->profile = catalog_profile(catalog, &unknown);
	}
	array_sort(*own, compare_counters);
}

void digest_free(struct digest *digest)
{
	for (int object = 0; object < NR_OBJECTS; object++)
		free(digest->items[object].at);
}
