// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides what the diff compares. It leaves out whatever moves while nobody
 * opens, closes or maps anything: ages, counts, scheduling, and references
 * that a running call holds.
 */
#include <stdlib.h>

#include "diff/digest.h"
#include "lib/text.h"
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
	struct digest *digest;
	ARRAY(struct touch) touches;
	bool *concerned; /* per event: the filter's pid means it */
};

int compare_labels(const void *left, const void *right)
{
	const struct label *a = left, *b = right;
	int order = compare_numbers(a->object, b->object);

	order = order ?: compare_text(a->comm, b->comm);
	order = order ?: compare_numbers(a->uid, b->uid);
	order = order ?: compare_text(a->kind, b->kind);
	return order ?: compare_numbers(a->inherited, b->inherited);
}

int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	/* Counters have only a name. */
	if (!known(a->id) && !known(b->id))
		return compare_text(a->label.kind, b->label.kind);
	return compare_numbers(a->id, b->id) ?:
					       compare_numbers(a->born, b->born);
}

/* A snapshot's text goes with it. Many items share a name, and so one copy. */
static const char *copy(const char *text)
{
	static void *copies;

	return intern(&copies, text);
}

/* @item comes selected if the filter's pid has to do with it in another way. */
static void add(struct maker *maker, struct item item)
{
	const struct filter *filter = maker->filter;

	item.label.comm = copy(item.label.comm);
	item.label.kind = copy(item.label.kind);
	item.selected |= !known(filter->pid) || filter->pid == item.pid;
	item.selected &= !known(filter->uid) || filter->uid == item.label.uid;
	*scratch_add(maker->digest->items[item.label.object]) = item;
}

static int64_t less(int64_t count, int64_t passing)
{
	return known(count) ? count - passing : ABSENT;
}

static struct item digest_user(const struct user *user)
{
	int64_t charged = or_zero(user->charged);
	bool shared = compare_text(user->counter, "perf_mlock");

	return (struct item){
		{ OBJECT_USER, .uid = user->uid, .kind = user->counter },
		user->uid,
		ABSENT,
		{ user->charged, user->in_buffers },
		.involved = or_zero(user->in_buffers) || user->unpriced ||
			    charged < 0 ||
			    (charged && (!shared || user->shift)),
	};
}

static int compare_mms(const void *a, const void *b)
{
	return compare_numbers(((const struct touch *)a)->mm,
			       ((const struct touch *)b)->mm);
}

static void keep_latest(void *to, const void *from)
{
	const struct touch *other = from;
	struct touch *touch = to;

	if (touch->time_ns < other->time_ns)
		*touch = *other;
}

static void note_touch(struct maker *maker, int64_t mm, int64_t time_ns)
{
	*scratch_add(maker->touches) = (struct touch){ mm, time_ns };
}

static void find_touches(struct maker *maker)
{
	for_each(buffer, maker->snap->buffers) {
		note_touch(maker, buffer->mm, INT64_MAX);
		note_touch(maker, buffer->aux_mm, INT64_MAX);
	}
	for_each(op, maker->snap->operations) {
		note_touch(maker, op->mm, op->time_ns);
		note_touch(maker, op->paid_mm, op->time_ns);
	}
	array_merge(maker->touches, compare_mms, keep_latest);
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

static struct item digest_task(const struct maker *maker,
			       const struct task *task)
{
	const struct task *leader = snapshot_task(maker->snap, task->pid);
	/* Threads share the counters, which would add up to a multiple. */
	bool counts = task == leader || !leader || !known(leader->pinned_vm);
	int64_t pinned = counts ? or_zero(task->pinned_vm) : 0;

	return (struct item){
		{ OBJECT_TASK, .uid = task->uid, .comm = task->comm },
		task->tid,
		task->pid,
		{ counts ? task->pinned_vm : 0, counts ? task->locked_vm : 0,
		  task->watching, task->opened, task->held },
		.born = task->start_ns,
		.involved = task_uses_perf(task) || pinned < 0 ||
			    (pinned && was_touched(maker, task)),
		.selected = task->tid == maker->filter->pid,
	};
}

/* Clones swap tasks at any context switch, so the task is only a label. */
static struct item digest_context(const struct maker *maker,
				  const struct context *context)
{
	const struct task *task = snapshot_task(maker->snap, context->tid);
	int64_t refcount = less(context->refcount, context->pins);
	bool of_cpu = known(context->cpu);

	return (struct item){
		{ OBJECT_CONTEXT, .uid = task ? task->uid : ABSENT,
		  .comm = context->comm, .kind = of_cpu ? "cpu" : "task" },
		context->id,
		context->pid,
		{ context->nr_events, refcount, context->task_state },
		.involved = !of_cpu || or_zero(context->nr_events) ||
			    refcount > 1,
		.selected = context->tid == maker->filter->pid,
	};
}

/* Whoever forked has made a copy, which is news in a diff. */
static bool concerns(const struct maker *maker, const struct event *event)
{
	return maker->concerned[event - maker->snap->events.at] ||
	       pid_names(maker->filter->pid, event->creator_pid,
			 event->creator_tid);
}

static struct item digest_event(const struct maker *maker,
				const struct event *event)
{
	struct party party = event_party(maker->snap, event);
	bool inherited = event_is_copy(event);

	return (struct item){
		{ OBJECT_EVENT, inherited, party.uid, party.comm, event->kind },
		event->id,
		party.pid,
		{ event->state == STATE_INACTIVE ? STATE_ACTIVE : event->state,
		  event->target_state ?: TASK_LIVE,
		  less(event->refcount, event->pending_work), event->nr_holders,
		  event->mmap_count, event->nr_holders ? party.pid : ABSENT,
		  event->buffer, event->program, event->detached,
		  event->cgroup_removed },
		.involved = true,
		.selected = concerns(maker, event),
	};
}

/* A buffer without an AUX area has no keys for that one's share. */
static int64_t both_areas(const struct buffer *buffer, int64_t data,
			  int64_t aux)
{
	return sum_known(data, or_zero(buffer->aux_pages) ? aux : or_zero(aux));
}

/* An AUX handle is open whenever its event is scheduled in. */
static struct item digest_buffer(const struct maker *maker,
				 const struct buffer *buffer)
{
	const struct event *writer = buffer->writer;
	struct party party = { buffer->comm, buffer->uid, buffer->pid };

	/* Nobody saw who paid for a buffer older than the module. */
	if (!party.comm && writer)
		party = event_party(maker->snap, writer);
	if (known(buffer->uid))
		party.uid = buffer->uid;

	return (struct item){
		{ OBJECT_BUFFER, .uid = party.uid, .comm = party.comm },
		buffer->id,
		party.pid,
		{ buffer->data_pages, buffer->aux_pages,
		  both_areas(buffer, buffer->user_pages,
			     buffer->aux_user_pages),
		  both_areas(buffer, buffer->pinned_pages,
			     buffer->aux_pinned_pages),
		  less(buffer->refcount, buffer->aux_active),
		  less(buffer->aux_refcount, buffer->aux_active),
		  buffer->mmap_count, buffer->aux_mmap_count },
		.involved = true,
		.selected = buffer->aux_pid == maker->filter->pid ||
			    (writer && concerns(maker, writer)),
	};
}

static struct item digest_counter(const struct counter *counter)
{
	/* This one keeps 1 for a second after it would have reached 0. */
	bool lingers = !compare_text(counter->name, "perf_sched_count") &&
		       counter->value == or_zero(counter->events) + 1;
	int64_t value = less(counter->value, lingers);

	return (struct item){
		{ OBJECT_COUNTER, .uid = ABSENT, .kind = counter->name },
		ABSENT,
		ABSENT,
		{ value },
		.involved = or_zero(value),
	};
}

struct digest *digest_make(const struct snapshot *snap,
			   const struct filter *filter)
{
	struct digest *digest = scratch_alloc(1, sizeof(*digest));
	struct maker maker = { snap, filter, digest };

	*digest = (struct digest){ copy(snap->name), copy(snapshot_gaps(snap)),
				   snap->header };
	digest->header.kernel = copy(snap->header.kernel);
	digest->header.boot_id = copy(snap->header.boot_id);
	digest->header.load_id = copy(snap->header.load_id);
	/* Each record makes one item. Growing arrays would raise the peak. */
	for (int i = 0; i < NR_OBJECTS; i++) {
		const struct record_kind *kind =
			record_kind_named(object_infos[i].name);
		size_t count = snapshot_array(snap, kind)->count;

		digest->items[i].at = scratch_alloc(count, sizeof(struct item));
		digest->items[i].capacity = count;
	}
	find_touches(&maker);
	maker.concerned = events_of_pid(snap, filter->pid);
	for_each(user, snap->users)
		add(&maker, digest_user(user));
	for_each(task, snap->tasks)
		add(&maker, digest_task(&maker, task));
	for_each(context, snap->contexts)
		add(&maker, digest_context(&maker, context));
	for_each(event, snap->events)
		add(&maker, digest_event(&maker, event));
	for_each(buffer, snap->buffers)
		add(&maker, digest_buffer(&maker, buffer));
	/* The other families have a record only at times. */
	for_each(counter, snap->counters)
		if (!counter->family)
			add(&maker, digest_counter(counter));
	return digest;
}
