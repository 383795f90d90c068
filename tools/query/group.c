// SPDX-License-Identifier: GPL-2.0-only
/* Collects events, and sorts them into groups. */
#include <stdlib.h>
#include <string.h>

#include "query/events.h"

/* Whether this is the first time, for the record at @index. */
static bool first_time(bool *seen, ptrdiff_t index)
{
	bool first = !seen[index];

	seen[index] = true;
	return first;
}

static void weigh(struct events *events, const struct snapshot *snap)
{
	bool *buffers = scratch_alloc(snap->buffers.count, sizeof(bool));
	bool *contexts = scratch_alloc(snap->contexts.count, sizeof(bool));
	const struct header *header = &snap->header;

	for_each(member, events->members) {
		const struct event *event = member->event;
		const struct buffer *buffer =
			snapshot_buffer(snap, event->buffer);
		const struct context *context =
			snapshot_context(snap, event->context);

		if (buffer && first_time(buffers, buffer - snap->buffers.at))
			member->ring_bytes =
				snapshot_bytes(snap, buffer_pages(buffer));
		member->kernel_bytes = or_zero(header->event_bytes);
		if (!context || known(context->cpu) ||
		    !first_time(contexts, context - snap->contexts.at))
			continue;
		member->kernel_bytes += or_zero(header->context_bytes);
		if (event->target_state == TASK_REAPED)
			member->kernel_bytes += or_zero(header->task_bytes);
	}
}

/* These never run out of counters, so they matter least. */
static bool is_software(const char *pmu)
{
	return !pmu || !strcmp(pmu, "software") || strstr(pmu, "_clock") ||
	       !strcmp(pmu, "tracepoint") || strstr(pmu, "probe");
}

static int compare_traits(const struct member *a, const struct member *b,
			  enum grouping grouping)
{
	const struct event *x = a->event, *y = b->event;

	switch (grouping) {
	case BY_SITE:
		return compare_text(a->root->kind, b->root->kind) ?:
			       compare_numbers(a->root->stack, b->root->stack);
	case BY_PMU:
		if (x->pmu == y->pmu)
			return compare_numbers(x->cpu, y->cpu);
		return is_software(x->pmu) - is_software(y->pmu) ?:
			       compare_text(x->pmu, y->pmu);
	case BY_TARGET:
		return compare_numbers(x->target_tid, y->target_tid) ?:
			       compare_numbers(x->cpu, y->cpu);
	case BY_EVENT:
		return compare_numbers(x->id, y->id);
	default:
		return 0;
	}
}

static int compare_groups_of(const struct member *a, const struct member *b,
			     enum grouping grouping)
{
	return compare_traits(a, b, grouping)			     ?:
		       compare_numbers(a->keeper.pid, b->keeper.pid) ?:
		       strcmp(a->keeper.name, b->keeper.name);
}

static int compare_members(const void *left, const void *right, void *grouping)
{
	const struct member *a = left, *b = right;

	return compare_groups_of(a, b, *(enum grouping *)grouping)   ?:
		       (a->event != a->root) - (b->event != b->root) ?:
		       compare_numbers(a->event->id, b->event->id);
}

static int largest_first(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return compare_numbers(b->bytes, a->bytes) ?:
		       compare_numbers(a->members->event->id,
				       b->members->event->id);
}

static void form_groups(struct events *events, enum grouping grouping)
{
	struct group *group = NULL;

	if (events->members.count)
		qsort_r(events->members.at, events->members.count,
			sizeof(struct member), compare_members, &grouping);
	for_each(member, events->members) {
		if (!group ||
		    compare_groups_of(group->members, member, grouping)) {
			group = scratch_add(events->groups);
			group->members = member;
		}
		group->count++;
		group->originals += member->event == member->root;
		group->bytes += member->ring_bytes + member->kernel_bytes;
	}
	if (grouping <= BY_SITE)
		array_sort(events->groups, largest_first);
}

void events_fill(struct events *events, const struct snapshot *snap,
		 const bool *chosen, enum grouping grouping)
{
	for_each(event, snap->events)
		if (chosen[event - snap->events.at])
			*scratch_add(events->members) =
				(struct member){ event, event_root(snap, event),
						 event_keeper(snap, event) };
	weigh(events, snap);
	form_groups(events, grouping);
	events->table.context = snap;
	for_each(group, events->groups)
		scratch_add(events->table.rows)->data = group;
}
