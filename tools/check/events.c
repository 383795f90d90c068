// SPDX-License-Identifier: GPL-2.0-only
/* Rules: every event has a holder, and its count equals its holders. */
#include "check/words.h"

/* It has lost its file or its place in a context, and is held by nothing known. */
static bool is_stranded(const struct event *event)
{
	return event_is_installed(event) && !event_has_base(event) &&
	       event->refcount > event_references(event).total;
}

static bool is_attached_copy(const struct event *event)
{
	return event_is_installed(event) && event_is_copy(event) &&
	       !event->detached;
}

static bool has_lost_task(const struct event *event)
{
	return is_attached_copy(event) && event->ctx &&
	       event->ctx->task_state == TASK_GONE;
}

static bool has_lost_root(const struct event *event)
{
	return is_attached_copy(event) && !has_lost_task(event) &&
	       (event->root == event || event->root->state == STATE_DEAD);
}

/* An exit or a close may still be on its way to this event. */
static struct expectation leaked_unless_busy(const struct event *event)
{
	const struct event *root = event->root;
	struct expectation leak = {
		.above = event->opening,
		.unseen = event_is_copy(root),
	};

	if (event_is_copy(event) || !event->detached)
		leak.above += context_is_busy(event->ctx);
	/* A close reaps the copies one by one, and may wait for the lock of each. */
	if (root->state == STATE_DEAD && !has_lost_task(event)) {
		leak.above += root->churn + root->locked + root->tally.leaving;
		leak.progress = root->refcount * UNBOUNDED + root->tally.listed;
	}
	return leak;
}

/* inherit_event() makes a copy, and perf_event_exit_task() frees it. */
static struct expectation copy_ends_with_task(const struct event *event)
{
	return has_lost_task(event) ? leaked_unless_busy(event) :
				      NOT_APPLICABLE;
}

/* perf_event_release_kernel() frees the copies that inherit_event() made. */
static struct expectation copy_ends_with_root(const struct event *event)
{
	return has_lost_root(event) ? leaked_unless_busy(event) :
				      NOT_APPLICABLE;
}

/* perf_event_exit_event() puts the reference that a copy was born with. */
static struct expectation detached_copy_ends(const struct event *event)
{
	return event_is_copy(event) && is_stranded(event) ?
		       leaked_unless_busy(event) :
		       NOT_APPLICABLE;
}

/* perf_event_release_kernel() puts the reference that a root was born with. */
static struct expectation closed_root_ends(const struct event *event)
{
	return !event_is_copy(event) && is_stranded(event) ?
		       leaked_unless_busy(event) :
		       NOT_APPLICABLE;
}

/* After perf_event_alloc() comes perf_install_in_context() or free_event(). */
static struct expectation creation_ends(const struct event *event)
{
	if (event->state != STATE_UNINSTALLED)
		return NOT_APPLICABLE;
	/* Its creator is in such a call, which may be this one or a later one. */
	if (event->opening && !event->tally.abandoned)
		return (struct expectation){ .count = 1, .below = 1 };
	return exactly(0);
}

/* What perf_event_alloc() has returned, only _free_event() may free. */
static struct expectation freed_with_teardown(const struct event *event)
{
	return leaked_if(event->state == STATE_VANISHED);
}

/*
 * perf_event_alloc(), inherit_event(), perf_get_aux_event() and a queued SIGTRAP
 * each take one, and put_event() releases it.
 */
static struct expectation event_refcount(const struct event *event)
{
	const struct tally *tally = &event->tally;
	int64_t moving = event->opening + event->locked * UNBOUNDED;

	if (!event_is_installed(event) || is_stranded(event) ||
	    has_lost_task(event) || has_lost_root(event))
		return NOT_APPLICABLE;
	if (event->ctx && tally->aux_users)
		moving += event->ctx->churn + event->ctx->locked;
	return (struct expectation){
		.count = event_references(event).total,
		/* The last unmap holds each event that it takes off the buffer. */
		.above = moving + tally->leaving +
			 (event->rb && event->rb->churn),
		/* Up to Linux 6.14 a close puts for all copies, and then frees them. */
		.below = moving + tally->opening +
			 (event->state == STATE_DEAD ?
				  tally->events - tally->listed :
				  0),
		.unseen = !known(event->age_ms),
	};
}

/* perf_mmap() and perf_mmap_open() add one, and perf_mmap_close() takes it. */
static struct expectation event_mappings(const struct event *event)
{
	if (!event_is_installed(event))
		return NOT_APPLICABLE;
	return (struct expectation){
		.count = event->tally.mappings,
		.above = event->locked * UNBOUNDED,
		.below = event->locked * UNBOUNDED,
		/* Where its buffer is not listed, any number may be hidden. */
		.tolerance = event->rb ? hidden_mappings(event->rb) :
					 known(event->buffer) * UNBOUNDED,
	};
}

/* A file keeps its event from perf_event_open() until perf_release(). */
static void read_dangling(struct pass *pass, const struct rule *rule)
{
	const struct holder *holders = pass->snap->holders.at;
	size_t count = pass->snap->holders.count;

	for (size_t i = 0; i < count;) {
		struct reading reading = { .rule = rule,
					   .id = holders[i].event };

		for (; i < count && holders[i].event == reading.id; i++)
			if (holders[i].dangling && !reading.observed++)
				reading.record = &holders[i];
		pass_add(pass, &reading);
	}
}

static void explain_dangling(struct finding *finding)
{
	const struct holder *holder = finding->reading->record;

	headline(finding, "the file of a freed event is still held in %s",
		 counted(finding->excess, "place"));
	detail(finding, "held by", "%s, through %s",
	       task_words(finding->subject->comm, holder->pid),
	       known(holder->fd) ? scratch("fd %d", (int)holder->fd) :
				   via_names[holder->via]);
}

/* clang-format off */
const struct rule event_rules[] = {
	{ LEAKED_EVENT, OBJECT_EVENT, .event = copy_ends_with_task,
	  .cause = "task-exited", .noun = "inherited event",
	  .fate = "outlived the task",
	  .look_at = "perf_event_exit_task(), which must free every copy" },
	{ LEAKED_EVENT, OBJECT_EVENT, .event = copy_ends_with_root,
	  .cause = "root-closed", .noun = "inherited event",
	  .fate = "stayed attached after the root was closed",
	  .look_at = "perf_event_release_kernel(), which must reap every copy" },
	{ LEAKED_EVENT, OBJECT_EVENT, .event = detached_copy_ends,
	  .cause = "detached", .noun = "inherited event",
	  .fate = "left the context without being freed",
	  .look_at = "the put_event() that follows a copy's removal" },
	{ LEAKED_EVENT, OBJECT_EVENT, .event = closed_root_ends,
	  .cause = "closed", .noun = "event", .fate = "stayed after the last close",
	  .look_at = "a get without its put_event()" },
	{ LEAKED_EVENT, OBJECT_EVENT, .event = creation_ends,
	  .cause = "never-installed", .noun = "event",
	  .fate = "stayed after a creation that failed",
	  .look_at = "the error paths after perf_event_alloc()" },
	{ VANISHED_EVENT, OBJECT_EVENT, .event = freed_with_teardown,
	  .noun = "event", .fate = "went back to the allocator with no teardown",
	  .look_at = "a path that frees an event without _free_event()",
	  .if_high = "what it held is never given back" },
	{ EVENT_REFCOUNT, OBJECT_EVENT, "refcount", .event = event_refcount,
	  .noun = "reference", .look_at = "each get and its put_event()",
	  .if_high = "the event will never be freed",
	  .if_low = "the event will be freed while in use" },
	{ MAPPING_COUNT, OBJECT_EVENT, "mmap_count", .event = event_mappings,
	  .cause = "mmap_count", .noun = "mapping",
	  .look_at = "perf_mmap(), perf_mmap_open() and perf_mmap_close()" },
	{ DANGLING_FILE, OBJECT_EVENT, .read = read_dangling,
	  .explain = explain_dangling, .look_at = "a put_event() without its get",
	  .if_high = "using or closing the file touches freed memory" },
	{ 0 }
};

/* clang-format on */
