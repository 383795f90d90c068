// SPDX-License-Identifier: GPL-2.0-only
/* Perf's own lists of events. */
#include "compat/sample.h"
#include "walk/walk.h"

#define NODES_PER_STEP 64
/* Events being created or freed are not marked, so a loop of them needs this. */
#define MAX_UNSETTLED 65536

/* Belongs to the running capture. */
u32 pa_new_mark(void)
{
	static u32 last_mark;

	return ++last_mark ?: ++last_mark;
}

/*
 * Follows a list that may be changing, or broken, for as long as it leads to
 * events that it has not led to before. Returns whether it came to the end.
 */
bool pa_walk_list(struct pa_capture *capture, const struct list_head *head,
		  size_t node_offset)
{
	enum pa_visit visit = PA_VISIT_FIRST;
	const struct list_head *node = head;
	u32 mark = pa_new_mark();
	int unsettled = 0, i;

	do {
		/* Keeps an event that leaves the list readable for its link. */
		rcu_read_lock();
		for (i = 0; i < NODES_PER_STEP; i++) {
			node = pa_peek(node->next);
			if (node == head)
				break;
			visit = pa_event_visit((const void *)node - node_offset,
					       mark);
			if (visit == PA_VISIT_UNSETTLED &&
			    ++unsettled < MAX_UNSETTLED &&
			    pa_peek(node->next) != node)
				continue;
			if (visit != PA_VISIT_FIRST)
				break;
		}
		rcu_read_unlock();
	} while (i == NODES_PER_STEP && pa_breathe(capture->pool));
	return node == head;
}

/* Most CPU contexts of uncore PMUs are idle, and there are thousands. */
static void adopt_cpu_context(const struct pmu *pmu, int cpu)
{
	const struct perf_event_context *ctx = pa_cpu_context(pmu, cpu);
	struct pa_entry *entry;
	unsigned long flags;

	if (!ctx || (pmu != pa_sample.pmu && pa_peek_int(&ctx->refcount) == 1))
		return;
	pa_lock(flags);
	entry = pa_context_adopt(ctx);
	if (entry) {
		entry->reached = true;
		entry->context.cpu = cpu;
	}
	pa_unlock(flags);
}

static void adopt_cpu_contexts(const struct pmu *pmu, void *data)
{
	int cpu;

	for_each_possible_cpu(cpu)
		adopt_cpu_context(pmu, cpu);
}

static void note_start(const struct perf_event_context *ctx)
{
	struct pa_entry *entry;
	unsigned long flags;

	pa_lock(flags);
	entry = pa_ledger_find(PA_CONTEXT, ctx);
	if (entry)
		entry->context.generation = pa_peek(ctx->generation);
	if (entry && entry->reached)
		pa_context_adopt(pa_peek(ctx->parent_ctx));
	pa_unlock(flags);
}

void pa_walk_contexts(struct pa_capture *capture)
{
	const struct perf_event_context *ctx;
	struct pa_entry entry;

	pa_visit_pmus(adopt_cpu_contexts, NULL);
	pa_ledger_rewind(PA_CONTEXT);
	while (pa_next_entry(capture, &entry)) {
		ctx = entry.address;
		note_start(ctx);
		pa_walk_list(capture, &ctx->event_list,
			     offsetof(struct perf_event, event_entry));
	}
}

/* Inherited copies whose task is not yet, or no longer, on any task list. */
void pa_walk_children(struct pa_capture *capture)
{
	const struct perf_event *event;
	struct pa_entry entry;

	pa_ledger_rewind(PA_EVENT);
	while (pa_next_entry(capture, &entry)) {
		event = entry.address;
		if (entry.event.origin == PA_INHERITED)
			pa_event_visit(pa_peek(event->parent), 0);
		else if (pa_peek(event->child_list.next) !=
				 &event->child_list &&
			 pa_event_is_live(event))
			pa_walk_list(capture, &event->child_list,
				     offsetof(struct perf_event, child_list));
	}
}
