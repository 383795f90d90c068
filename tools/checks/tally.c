// SPDX-License-Identifier: GPL-2.0-only
/* Counts the holders of each object, in one walk over the records. */
#include "checks/pass.h"

bool context_is_busy(const struct context *context)
{
	return context && (context->locked || context->pins ||
			   context->task_state == TASK_EXITING);
}

static void count_event(struct tally *tally, const struct event *event)
{
	tally->events++;
	tally->listed += !event->detached;
	tally->opening += event->opening;
}

/*
 * An exit lets go of the context that it was cloned from, and of each root,
 * some time after the copy stops pointing to them.
 */
static void count_copy(struct pass *pass, const struct event *copy,
		       const struct event *root)
{
	const struct snapshot *snap = pass->snap;
	const struct context *original = snapshot_context(snap, root->context);

	count_event(TALLY(pass, events, root), copy);
	if (!context_is_busy(snapshot_context(snap, copy->context)))
		return;
	TALLY(pass, events, root)->leaving++;
	if (original)
		TALLY(pass, contexts, original)->leaving++;
}

static void count_mappings(struct tally *tally, const struct event *event)
{
	for (unsigned int i = 0; i < event->nr_holders; i++) {
		const struct holder *holder = &event->holders[i];

		if (holder->via != VIA_MAPPING)
			continue;
		tally->mappings++;
		tally->aux_mappings += holder->area == AREA_AUX;
	}
	tally->event_mappings += event->mmap_count;
}

static void count_references_of(struct pass *pass, const struct event *event)
{
	const struct snapshot *snap = pass->snap;
	const struct event *root = snapshot_event(snap, event->parent);
	const struct event *aux = snapshot_event(snap, event->aux_event);
	const struct context *context = snapshot_context(snap, event->context);
	const struct buffer *buffer = snapshot_buffer(snap, event->buffer);
	const struct pmu_context *pmu_context =
		snapshot_pmu_context(snap, event->context, event->pmu_context);

	count_mappings(TALLY(pass, events, event), event);
	if (root)
		count_copy(pass, event, root);
	if (aux)
		TALLY(pass, events, aux)->aux_users++;
	if (context)
		count_event(TALLY(pass, contexts, context), event);
	if (pmu_context)
		count_event(TALLY(pass, pmu_contexts, pmu_context), event);
	if (buffer) {
		count_event(TALLY(pass, buffers, buffer), event);
		count_mappings(TALLY(pass, buffers, buffer), event);
	}
}

static struct tally *new_tallies(size_t count)
{
	return xcalloc(count + 1, sizeof(struct tally));
}

void tally_holders(struct pass *pass)
{
	const struct snapshot *snap = pass->snap;

	pass->events = new_tallies(snap->events.count);
	pass->contexts = new_tallies(snap->contexts.count);
	pass->pmu_contexts = new_tallies(snap->pmu_contexts.count);
	pass->buffers = new_tallies(snap->buffers.count);

	for_each(event, snap->events)
		count_references_of(pass, event);
	for_each(clone, snap->contexts) {
		const struct context *parent =
			snapshot_context(snap, clone->parent);

		if (parent)
			TALLY(pass, contexts, parent)->clones++;
	}
}

/*
 * An exiting process, or a user that is no task, can keep an address space out
 * of the walk's reach for any time. The hooks still know of its mappings; for
 * an older buffer, two counts of the kernel's must agree on them.
 */
int64_t hidden_mappings(const struct pass *pass, const struct buffer *buffer)
{
	const struct tally *tally = TALLY(pass, buffers, buffer);
	int64_t all = tally->event_mappings;

	if (known(buffer->mapped))
		all = buffer->mapped;
	else if (known(buffer->mmap_count) && buffer->mmap_count < all)
		all = buffer->mmap_count;
	return all > tally->mappings ? all - tally->mappings : 0;
}
