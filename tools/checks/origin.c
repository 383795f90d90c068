// SPDX-License-Identifier: GPL-2.0-only
/* Who made an object and how, and what memory a leak keeps. */
#include "checks/finding.h"

static void name_task(struct subject *subject, const struct task *task)
{
	if (!task)
		return;
	subject->comm = task->comm;
	subject->pid = task->pid;
	subject->uid = task->uid;
}

/* What the journal says of a user, or of a process or buffer that is gone. */
static void name_culprit(struct subject *subject, const struct reading *reading)
{
	const struct operation *op = reading->culprit;

	if (op) {
		subject->comm = op->comm;
		subject->pid = op->pid;
		subject->uid = op->uid;
		subject->age_ms = op->age_ms;
	}
	if (reading->object == OBJECT_USER)
		subject->uid = reading->id;
}

struct subject subject_of(const struct snapshot *snap,
			  const struct reading *reading)
{
	struct subject subject = { NULL, NULL, ABSENT, ABSENT, ABSENT };
	const struct holder *holder = reading->record;
	const struct event *event = reading->record;
	const struct context *context = reading->record;
	const struct buffer *buffer = reading->record;
	const struct counter *counter = reading->record;
	const struct borrowed *borrowed = reading->record;

	name_culprit(&subject, reading);
	if (!reading->record)
		return subject;
	if (reading->class == DANGLING_FILE) {
		name_task(&subject, snapshot_task(snap, holder->pid));
		return subject;
	}
	switch (reading->object) {
	case OBJECT_EVENT:
		return (struct subject){ event->kind, event->creator_comm,
					 event->creator_uid, event->age_ms,
					 event->creator_pid };
	case OBJECT_CONTEXT:
	case OBJECT_PMU_CONTEXT:
		return (struct subject){ NULL, context->comm, ABSENT, ABSENT,
					 context->pid };
	case OBJECT_BUFFER:
		return (struct subject){ NULL, buffer->comm, buffer->uid,
					 buffer->age_ms, buffer->pid };
	case OBJECT_MODULE:
	case OBJECT_TASK:
	case OBJECT_CGROUP:
		return (struct subject){ borrowed->name, borrowed->comm, ABSENT,
					 borrowed->age_ms, borrowed->pid };
	case OBJECT_PROCESS:
		name_task(&subject, reading->record);
		break;
	case OBJECT_COUNTER:
		subject.name = counter->name;
		break;
	case OBJECT_USER:
	case OBJECT_CPU:
		break;
	}
	return subject;
}

const char *age_words(int64_t ms)
{
	return known(ms) ? scratch(", %s ago", human_age(ms)) : "";
}

static const char *event_words(const struct event *event)
{
	return scratch("%" PRId64 " (%s%s%s)", event->id, event->kind ?: "",
		       event->kind ? ", " : "",
		       event_state_names[event->state]);
}

static const char *creator_words(const struct event *event)
{
	return scratch("%s%s%s",
		       task_words(event->creator_comm, event->creator_pid),
		       known(event->creator_uid) ?
			       scratch(", uid %" PRId64, event->creator_uid) :
			       "",
		       known(event->age_ms) ? age_words(event->age_ms) :
					      ", before the module saw it");
}

static void detail_stack(struct finding *finding, const struct stack *stack)
{
	const char *label = "stack";
	struct json_object *list;
	char *frames, *rest;

	if (!stack || !stack->frames)
		return;
	list = json_put_array(finding->json, "stack");
	frames = xstrdup(stack->frames);
	for (rest = frames; rest; label = "") {
		const char *frame = strsep(&rest, ";");

		json_put_text(list, NULL, frame);
		detail(finding, label, "%s", frame);
	}
	free(frames);
}

void detail_origin(struct finding *finding, const struct event *event)
{
	const struct snapshot *snap = finding->snap;
	const struct event *root = event_root(snap, event);

	json_put_text(finding->json, "origin", origin_names[event->origin]);
	json_put_number(finding->json, "root", event->parent);
	detail(finding, "event", "%s%s", event_words(event),
	       known(event->target_tid) ?
		       scratch(" on %s", task_words(event->target_comm,
						    event->target_tid)) :
		       "");
	if (event_is_copy(event))
		detail(finding, "forked by", "%s", creator_words(event));
	if (root != event)
		detail(finding, "root", "%s", event_words(root));
	if (root->origin == ORIGIN_KERNEL)
		detail(finding, "made by", "the kernel%s%s, in %s",
		       root->handler ? " for " : "", root->handler ?: "",
		       creator_words(root));
	else if (!event_is_copy(root))
		detail(finding, "opened by", "%s", creator_words(root));
	detail_stack(finding, snapshot_stack(snap, root->stack));
}

enum {
	KEPT_EVENTS,
	KEPT_CONTEXTS,
	KEPT_TASKS,
	KEPT_PAGES,
	NR_KEPT
};

/* Several leaked objects may keep the same thing. */
struct kept {
	int64_t key[3], amount;
};

struct keepings {
	struct kept *at;
	size_t count, capacity;
};

static int compare_kept(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct kept));
}

static void keep(struct keepings *all, int what, int64_t id, int64_t within,
		 int64_t amount)
{
	*array_add(*all) = (struct kept){ { what, id, within }, amount };
}

/* Tids come round again in a long leak, so the context tells tasks apart. */
static void keep_event(const struct snapshot *snap, struct keepings *all,
		       const struct event *event)
{
	const struct context *context = snapshot_context(snap, event->context);

	keep(all, KEPT_EVENTS, event->id, 0, 1);
	if (context && context->task_state == TASK_GONE)
		keep(all, KEPT_CONTEXTS, context->id, 0, 1);
	if (event->target_state == TASK_REAPED)
		keep(all, KEPT_TASKS, event->target_tid, event->context, 1);
}

static void keep_member(const struct snapshot *snap, struct keepings *all,
			const struct reading *reading)
{
	const struct event *event = reading->record;
	const struct context *context = reading->record;
	const struct buffer *buffer = reading->record;

	if (reading->object == OBJECT_EVENT) {
		keep_event(snap, all, event);
		if (event_root(snap, event)->state == STATE_DEAD)
			keep_event(snap, all, event_root(snap, event));
	} else if (reading->object == OBJECT_CONTEXT) {
		keep(all, KEPT_CONTEXTS, context->id, 0, 1);
		keep(all, KEPT_TASKS, context->id, 0,
		     context->task_state == TASK_REAPED);
	} else if (reading->object == OBJECT_BUFFER) {
		keep(all, KEPT_PAGES, reading->id, 0,
		     buffer ? buffer_pages(buffer) : reading->witnessed);
	} else {
		keep(all, KEPT_TASKS, (int64_t)all->count, 0, 1);
	}
}

void detail_holds(struct finding *finding)
{
	static const char *const nouns[] = { "event", "context", "task",
					     "page" };
	const struct header *header = &finding->snap->header;
	const int64_t sizes[] = { header->event_bytes, header->context_bytes,
				  header->task_bytes, header->page_size };
	struct json_object *json = json_put_object(finding->json, "holds");
	int64_t counts[NR_KEPT] = { 0 }, bytes = 0;
	struct keepings all = { 0 };
	const char *list = "";

	for (size_t i = 0; i < finding->count; i++)
		keep_member(finding->snap, &all, finding->members[i].reading);
	array_sort(all, compare_kept);
	for_each(kept, all) {
		if (kept == all.at || compare_kept(kept - 1, kept))
			counts[kept->key[0]] += kept->amount;
	}
	free(all.at);

	for (int i = 0; i < NR_KEPT; i++) {
		json_put_number(json, scratch("%ss", nouns[i]), counts[i]);
		bytes += counts[i] * or_zero(sizes[i]);
		if (counts[i])
			list = scratch("%s%s%s", list, *list ? ", " : "",
				       counted(counts[i], nouns[i]));
	}
	json_put_number(json, "bytes", bytes);
	detail(finding, "holds", "%s: %s", human_bytes(bytes), list);
}
