// SPDX-License-Identifier: GPL-2.0-only
/* Counts the holders of each object, in one walk over the records. */
#include "check/tally.h"

bool context_is_busy(const struct context *ctx)
{
	return ctx &&
	       (ctx->locked || ctx->pins || ctx->task_state == TASK_EXITING);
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

/*
 * kgdb keeps disabled breakpoints that own no slot, and reserves one some time
 * before it enables one. Older modules do not say which these are.
 */
static bool is_debuggers_breakpoint(const struct event *event)
{
	if (!event_has_flag(event, "disabled"))
		return false;
	return known(event->slots) ? !event->slots :
				     event->origin == ORIGIN_KERNEL;
}

static void count_breakpoint(struct pass *pass, const struct event *event)
{
	const struct slots *slots = snapshot_slots(pass->snap, event->cpu);

	if (!slots)
		pass->tallies->breakpoints_on_any_cpu += !known(event->cpu);
	else if (known(event->target_tid))
		TALLY(pass, slots, slots)->task_breakpoints++;
	else if (is_debuggers_breakpoint(event))
		TALLY(pass, slots, slots)->debugger_breakpoints++;
	else
		TALLY(pass, slots, slots)->events++;
}

static void count_pin(struct pass *pass, enum what what, int64_t id,
		      const char *name)
{
	const struct borrowed *item =
		snapshot_borrowed(pass->snap, what, id, name);

	if (item)
		TALLY(pass, borrowed, item)->events++;
}

/* Reaped tasks may share a tid, and then they share the first one's tally. */
int64_t count_pins(const struct pass *pass, const struct borrowed *item)
{
	item = snapshot_borrowed(pass->snap, item->what, item->id, item->name) ?:
		       item;
	return TALLY(pass, borrowed, item)->events;
}

static void count_references_of(struct pass *pass, const struct event *event)
{
	const struct snapshot *snap = pass->snap;
	const struct event *root = snapshot_event(snap, event->parent);
	const struct event *aux = snapshot_event(snap, event->aux_event);
	const struct context *ctx = snapshot_context(snap, event->context);
	const struct buffer *buffer = snapshot_buffer(snap, event->buffer);
	const struct pmu_context *epc =
		snapshot_pmu_context(snap, event->context, event->pmu_context);

	pass->tallies->opening += event->opening;
	count_mappings(TALLY(pass, events, event), event);
	if (root)
		count_copy(pass, event, root);
	if (aux)
		TALLY(pass, events, aux)->aux_users++;
	if (ctx)
		count_event(TALLY(pass, contexts, ctx), event);
	if (ctx && !event->detached) {
		TALLY(pass, events, event)->next =
			TALLY(pass, contexts, ctx)->next;
		TALLY(pass, contexts, ctx)->next = event;
	}
	if (epc)
		count_event(TALLY(pass, pmu_contexts, epc), event);
	if (buffer) {
		count_event(TALLY(pass, buffers, buffer), event);
		count_mappings(TALLY(pass, buffers, buffer), event);
	}
	if (!compare_text(event->pmu, "breakpoint"))
		count_breakpoint(pass, event);
	if (event->module)
		count_pin(pass, WHAT_MODULE, ABSENT, event->module);
	if (event->target_state == TASK_REAPED)
		count_pin(pass, WHAT_TASK, event->target_tid, NULL);
	if (known(event->cgroup_id))
		count_pin(pass, WHAT_CGROUP, event->cgroup_id, NULL);
}

static int compare_births(const void *left, const void *right)
{
	const struct event *a = *(const struct event *const *)left;
	const struct event *b = *(const struct event *const *)right;

	return compare_numbers(a->creator_tid, b->creator_tid) ?:
		       compare_numbers(a->id, b->id);
}

static void mark_superseded(struct pass *pass)
{
	ARRAY(const struct event *) births = { 0 };

	for_each(event, pass->snap->events)
		if (known(event->creator_tid))
			*array_add(births) = event;
	array_sort(births, compare_births);
	for (size_t i = 1; i < births.count; i++)
		TALLY(pass, events, births.at[i - 1])->superseded =
			births.at[i - 1]->creator_tid ==
			births.at[i]->creator_tid;
	free(births.at);
}

/* Older modules do not say, so their snapshots are held to what most CPUs show. */
static int cpu_pmu_refs(const struct pass *pass)
{
	int64_t votes = 0;

	if (known(pass->snap->header.cpu_pmu_refs))
		return (int)pass->snap->header.cpu_pmu_refs;
	for_each(epc, pass->snap->pmu_contexts)
		if (epc->embedded && epc->type >= 0)
			votes += epc->refcount > TALLY(pass, pmu_contexts, epc)
							 ->events ?
					 1 :
					 -1;
	return votes > 0;
}

void tally_holders(struct pass *pass)
{
	const struct snapshot *snap = pass->snap;
	struct tallies *all = xcalloc(1, sizeof(*all));
	bool any_uninstalled = false;

	all->events = xcalloc(snap->events.count, sizeof(struct tally));
	all->contexts = xcalloc(snap->contexts.count, sizeof(struct tally));
	all->pmu_contexts =
		xcalloc(snap->pmu_contexts.count, sizeof(struct tally));
	all->buffers = xcalloc(snap->buffers.count, sizeof(struct tally));
	all->slots = xcalloc(snap->slots.count, sizeof(struct tally));
	all->borrowed = xcalloc(snap->borrowed.count, sizeof(struct tally));
	pass->tallies = all;

	for_each(event, snap->events) {
		count_references_of(pass, event);
		any_uninstalled |= event->state == STATE_UNINSTALLED;
	}
	for_each(ctx, snap->contexts) {
		const struct context *parent =
			snapshot_context(snap, ctx->parent);

		if (parent)
			TALLY(pass, contexts, parent)->clones++;
		if (ctx->task_state == TASK_REAPED)
			count_pin(pass, WHAT_TASK, ctx->tid, NULL);
	}
	if (any_uninstalled)
		mark_superseded(pass);
	all->cpu_pmu_refs = cpu_pmu_refs(pass);
}

void tally_free(struct tallies *tallies)
{
	if (!tallies)
		return;
	free(tallies->events);
	free(tallies->contexts);
	free(tallies->pmu_contexts);
	free(tallies->buffers);
	free(tallies->slots);
	free(tallies->borrowed);
	free(tallies);
}

int64_t count_listed(const struct pass *pass, const struct context *ctx,
		     const char *flag)
{
	const struct event *event = TALLY(pass, contexts, ctx)->next;
	int64_t count = 0;

	for (; event; event = TALLY(pass, events, event)->next)
		count += !flag || event_has_flag(event, flag);
	return count;
}

struct event_references holders_of(const struct pass *pass,
				   const struct event *event)
{
	const struct tally *tally = TALLY(pass, events, event);

	return event_references(event, tally->events, tally->aux_users);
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
