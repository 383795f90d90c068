// SPDX-License-Identifier: GPL-2.0-only
/* Every event has a legitimate holder, and its count equals its holders. */
#include "checks/finding.h"

static int compare_births(const void *left, const void *right)
{
	const struct event *a = *(const struct event *const *)left;
	const struct event *b = *(const struct event *const *)right;

	return compare_numbers(a->creator_tid, b->creator_tid) ?:
		       compare_numbers(a->id, b->id);
}

static struct reading stray(enum finding_class class, const struct event *event,
			    const char *cause)
{
	return (struct reading){
		.class = class,
		.object = OBJECT_EVENT,
		.id = event->id,
		.cause = cause,
		.record = event,
		.observed = 1,
		.above = event->churn,
	};
}

/* A call that creates an event is over once its thread has made another. */
static void check_uninstalled(struct pass *pass)
{
	ARRAY(const struct event *) births = { 0 };
	bool any = false;

	for_each(event, pass->snap->events)
		any |= event->state == STATE_UNINSTALLED;
	if (!any)
		return;
	for_each(event, pass->snap->events)
		*array_add(births) = event;
	array_sort(births, compare_births);

	for (size_t i = 0; i < births.count; i++) {
		const struct event *event = births.at[i];
		struct reading reading =
			stray(LEAKED_EVENT, event, "never-installed");
		bool moved_on =
			known(event->creator_tid) && i + 1 < births.count &&
			births.at[i + 1]->creator_tid == event->creator_tid;

		if (event->state != STATE_UNINSTALLED)
			continue;
		if (event->opening && !moved_on &&
		    snapshot_task(pass->snap, event->creator_pid)) {
			/* No suspect, yet the running call may be a later one. */
			reading.observed = 0;
			reading.below = 1;
		}
		pass_add(pass, &reading);
	}
	free(births.at);
}

static struct event_references holders_of(const struct pass *pass,
					  const struct event *event)
{
	const struct tally *tally = TALLY(pass, events, event);

	return event_references(event, tally->events, tally->aux_users);
}

static const char *why_leaked(const struct pass *pass,
			      const struct event *event)
{
	const struct event *root = snapshot_event(pass->snap, event->parent);
	const struct context *context =
		snapshot_context(pass->snap, event->context);

	if (!event_has_base(event)) {
		if (event->refcount <= holders_of(pass, event).total)
			return NULL;
		return event_is_copy(event) ? "detached" : "closed";
	}
	if (!event_is_copy(event))
		return NULL;
	if (context && context->task_state == TASK_GONE)
		return "task-exited";
	return !root || root->state == STATE_DEAD ? "root-closed" : NULL;
}

/* A close reaps the copies one by one, and may wait for the lock of each. */
static void allow_for_close(const struct pass *pass, struct reading *reading,
			    const struct event *root)
{
	const struct tally *family = TALLY(pass, events, root);

	reading->above += root->churn + root->locked + family->leaving;
	reading->progress = root->refcount * UNBOUNDED + family->listed;
}

static void add_leak(struct pass *pass, const struct event *event,
		     const char *cause)
{
	const struct snapshot *snap = pass->snap;
	const struct context *context = snapshot_context(snap, event->context);
	const struct event *root = event_root(snap, event);
	struct reading reading = stray(LEAKED_EVENT, event, cause);

	reading.above += event->opening;
	if (event_is_copy(event) || !event->detached)
		reading.above += context_is_busy(context);
	if (root->state == STATE_DEAD && strcmp(cause, "task-exited") != 0)
		allow_for_close(pass, &reading, root);
	reading.unseen = !snap->header.census && event_is_copy(root);
	pass_add(pass, &reading);
}

static void check_refcount(struct pass *pass, const struct event *event)
{
	const struct snapshot *snap = pass->snap;
	const struct context *context = snapshot_context(snap, event->context);
	const struct buffer *buffer = snapshot_buffer(snap, event->buffer);
	const struct tally *tally = TALLY(pass, events, event);
	int64_t slack = event->churn + event->opening;
	struct reading reading = {
		.class = EVENT_REFCOUNT,
		.object = OBJECT_EVENT,
		.id = event->id,
		.record = event,
		.expected = holders_of(pass, event).total,
		.observed = event->refcount,
		.unseen = !snap->header.census && !known(event->age_ms),
	};

	if (event->locked)
		slack += UNBOUNDED;
	if (context && tally->aux_users)
		slack += context->churn + context->locked;
	/* The last unmap holds each event that it takes off the buffer. */
	reading.above = slack + tally->leaving + (buffer && buffer->churn);
	reading.below = slack + tally->opening;
	/* Up to Linux 6.14 a close puts for all copies before it frees them. */
	if (event->state == STATE_DEAD)
		reading.below += tally->events - tally->listed;
	pass_add(pass, &reading);
}

static void check_dangling(struct pass *pass)
{
	const struct holder *holders = pass->snap->holders.at;
	size_t count = pass->snap->holders.count;

	for (size_t i = 0; i < count;) {
		struct reading reading = {
			.class = DANGLING_FILE,
			.object = OBJECT_EVENT,
			.id = holders[i].event,
		};

		for (; i < count && holders[i].event == reading.id; i++) {
			if (holders[i].dangling && !reading.observed++)
				reading.record = &holders[i];
		}
		pass_add(pass, &reading);
	}
}

void check_events(struct pass *pass)
{
	for_each(event, pass->snap->events) {
		const char *cause;

		if (event->state == STATE_VANISHED) {
			struct reading gone =
				stray(VANISHED_EVENT, event, NULL);

			pass_add(pass, &gone);
		}
		if (!event_is_installed(event) || !known(event->refcount))
			continue;
		cause = why_leaked(pass, event);
		if (cause)
			add_leak(pass, event, cause);
		else
			check_refcount(pass, event);
	}
	check_uninstalled(pass);
	check_dangling(pass);
}

static void detail_holders(struct finding *finding, const struct event *event)
{
	struct event_references refs = holders_of(finding->pass, event);

	detail(finding, "holders",
	       "refcount %" PRId64 "; %" PRId64 " for its %s, %" PRId64
	       " for copies, %" PRId64 " for AUX users, %" PRId64
	       " for task work",
	       event->refcount, refs.base,
	       event_is_copy(event) ? "context" : "file or owner", refs.copies,
	       refs.aux_users, refs.task_work);
}

void explain_leaked_event(struct finding *finding)
{
	static const struct {
		const char *cause, *noun, *fate, *look_at;
	} causes[] = {
		{ "task-exited", "inherited event", "outlived the task",
		  "perf_event_exit_task(), which must free every copy" },
		{ "root-closed", "inherited event",
		  "stayed attached after the root was closed",
		  "perf_event_release_kernel(), which must reap every copy" },
		{ "detached", "inherited event",
		  "left the context without being freed",
		  "the put_event() that follows a copy's removal" },
		{ "closed", "event", "stayed after the last close",
		  "a get without its put_event()" },
		{ "never-installed", "event",
		  "stayed after a creation that failed",
		  "the error paths after perf_event_alloc()" },
	};
	const struct event *event = finding->reading->record;
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(causes) &&
	       strcmp(causes[i].cause, finding->reading->cause) != 0)
		i++;
	headline(finding, "%s %s", counted(finding->excess, causes[i].noun),
		 causes[i].fate);
	detail_origin(finding, event);
	if (event_is_installed(event))
		detail_holders(finding, event);
	detail_holds(finding);
	detail(finding, "look at", "%s", causes[i].look_at);
}

void explain_freed_event(struct finding *finding)
{
	const struct holder *holder = finding->reading->record;

	if (finding->reading->class == VANISHED_EVENT) {
		headline(finding,
			 "%s went back to the allocator with no teardown",
			 counted(finding->excess, "event"));
		detail_origin(finding, finding->reading->record);
		detail(finding, "look at",
		       "a path that frees an event without _free_event(); what it held is never given back");
		return;
	}
	headline(finding, "the file of a freed event is still held in %s",
		 counted(finding->excess, "place"));
	detail(finding, "held by", "%s, through %s",
	       task_words(finding->subject->comm, holder->pid),
	       known(holder->fd) ? scratch("fd %d", holder->fd) :
				   via_names[holder->via]);
	detail(finding, "look at",
	       "a put_event() without its get; using or closing the file touches freed memory");
}

void explain_event_refcount(struct finding *finding)
{
	const struct event *event = finding->reading->record;

	headline_miscount(finding, scratch("event %" PRId64, event->id),
			  "reference");
	detail_origin(finding, event);
	detail_holders(finding, event);
	detail(finding, "look at", "%s",
	       finding->excess > 0 ?
		       "a get without its put_event(); the event will never be freed" :
		       "a put_event() without its get; the event will be freed while in use");
}
