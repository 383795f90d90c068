// SPDX-License-Identifier: GPL-2.0-only
/* A leftover may be a cache's, a daemon's, or part of another finding. */
#include <fnmatch.h>

#include "check/leftovers.h"

/* An event holds one reference on an object, and its driver may hold another. */
#define REFS_PER_EVENT 2

/* clang-format off */
/* The allocators' own functions, which say nothing of who asked. */
static const char *const allocators[] = {
	"__traceiter_*", "*alloc_pages*", "*alloc_frozen_pages*", "*get_free_pages*",
	"get_zeroed_page*", "*folio_alloc*", "pcpu_alloc*", "__alloc_percpu*", "*kvmalloc*",
	"*vmalloc*", "__get_vm_area_node*", "vzalloc*", NULL
};

/* Whatever is taken below these serves the whole kernel, and is kept for reuse. */
static const char *const caches[] = {
	"*slab_alloc*", "*alloc*_slab*", "new_slab*", "*obj_ext*", "*obj_cgroups*", "*sheaf*",
	"*sheaves*", "*memcg*", "*kmalloc_large*", "kmalloc_order*", "pcpu_create_chunk*",
	"pcpu_populate_chunk*", "*stack_depot*", "*kasan*", "kmsan*", "*kmemleak*",
	"*debug_object*", "*page_fault*", "handle_mm_fault*", "*read_cache_*", "filemap_*",
	"*pte_alloc*", "__p[mu4]d_alloc*", "expand_files*", "__get_insn_slot*", NULL
};

/* Other code's own slab caches, such as those of trees, shrink when they like. */
static const char *const perf_functions[] = {
	"*perf*", "*pmu*", "*_event*", "*ctx*", NULL
};

/* clang-format on */

static bool matches(const char *const *patterns, const char *frame)
{
	char function[128];

	snprintf(function, sizeof(function), "%.*s", (int)strcspn(frame, "+;"),
		 frame);
	for (; *patterns; patterns++) {
		if (!fnmatch(*patterns, function, 0))
			return true;
	}
	return false;
}

static const char *next_frame(const char *frame)
{
	frame = strchr(frame, ';');
	return frame ? frame + 1 : NULL;
}

static bool is_in_module(const char *frame)
{
	return frame[strcspn(frame, "[;")] == '[';
}

/* Its stack from the function that asked; NULL if that was a cache. */
static const char *requester(const struct leftover *leftover,
			     const char *frames)
{
	for (const char *frame = frames; frame; frame = next_frame(frame)) {
		if (!is_in_module(frame) && matches(caches, frame))
			return NULL;
	}
	while (next_frame(frames) && !is_in_module(frames) &&
	       matches(allocators, frames))
		frames = next_frame(frames);
	if (leftover->taken == TAKEN_SLAB && !is_in_module(frames) &&
	    !matches(perf_functions, frames))
		return NULL;
	return frames;
}

struct ids {
	int64_t *at;
	size_t count, capacity;
};

/* What the rest of the snapshot accounts for. */
struct owners {
	const struct snapshot *snap;
	struct ids reported_events, leaked_targets, pinned_tasks;
	bool leaked[NR_FINDING_CLASSES];
	struct words leaked_modules;
	/* Made during the trace, and still there. */
	int64_t held_events;
	bool processes;
};

static int compare_ids(const void *a, const void *b)
{
	return compare_numbers(*(const int64_t *)a, *(const int64_t *)b);
}

static bool has_id(const struct ids *ids, int64_t id)
{
	return ids->count &&
	       bsearch(&id, ids->at, ids->count, sizeof(id), compare_ids);
}

static bool is_survivor(const struct snapshot *snap, const struct task *task)
{
	return task && known(task->mm) &&
	       task->start_ns >= snap->traces.at->start_ns;
}

static bool is_held(const struct event *event)
{
	return event->root->nr_holders ||
	       (event_is_ptrace(event) && event->target_state != TASK_REAPED) ||
	       event->root->origin == ORIGIN_UNKNOWN;
}

static void find_owners(struct owners *owners, const struct pass *pass)
{
	const struct snapshot *snap = pass->snap;
	int64_t traced_ms = (snap->header.time_ns - snap->traces.at->start_ns) /
			    NS_PER_MS;

	*owners = (struct owners){ snap };
	for_each(reading, pass->readings) {
		if (reading_is_off(reading) <= 0)
			continue;
		owners->leaked[reading->rule->class] = true;
		if (reading->rule->class == MODULE_REFCOUNT && reading->record)
			*scratch_add(owners->leaked_modules) =
				((const struct borrowed *)reading->record)->name;
		if (reading->rule->class == LEAKED_EVENT)
			*array_add(owners->leaked_targets) =
				((const struct event *)reading->record)
					->target_pid;
		if (reading->rule->object == OBJECT_EVENT)
			*array_add(owners->reported_events) = reading->id;
		else if (reading->rule->object == OBJECT_TASK)
			*array_add(owners->pinned_tasks) = reading->id;
	}
	for_each(event, snap->events) {
		*array_add(owners->pinned_tasks) = event->target_tid;
		owners->held_events += is_held(event) && known(event->age_ms) &&
				       event->age_ms <= traced_ms;
	}
	for_each(ctx, snap->contexts)
		if (ctx->task_state == TASK_REAPED)
			*array_add(owners->pinned_tasks) = ctx->tid;
	for_each(task, snap->tasks)
		owners->processes |= is_survivor(snap, task);
	array_sort(owners->reported_events, compare_ids);
	array_sort(owners->leaked_targets, compare_ids);
	array_sort(owners->pinned_tasks, compare_ids);
}

/* A leaked object keeps all that was taken for it. */
static bool is_part_of_finding(const struct owners *owners,
			       const struct leftover *leftover,
			       const char *frames)
{
	for_each(name, owners->leaked_modules)
		if (leftover->taken == TAKEN_MODULE &&
		    !compare_text(*name, leftover->name))
			return true;
	if (is_core_memory(leftover, frames) && known(leftover->target_pid) &&
	    has_id(&owners->leaked_targets, leftover->target_pid))
		return true;
	if (!compare_text(leftover->hook, "mmap"))
		return owners->leaked[LEAKED_BUFFER];
	if (!compare_text(leftover->hook, "cgroup"))
		return owners->leaked[LEAKED_CGROUP];
	return owners->leaked[LEAKED_HELPER] && frames &&
	       strstr(frames, "perf_event_create_kernel_counter+");
}

static bool is_accounted_for(const struct owners *owners,
			     const struct leftover *leftover,
			     const char *frames)
{
	const struct event *event =
		snapshot_event(owners->snap, leftover->event);

	if (leftover->taken == TAKEN_TASK)
		return has_id(&owners->pinned_tasks, leftover->tid);
	/* Its count leaves out the events that exist. */
	if (leftover->taken == TAKEN_CALLCHAIN)
		return false;
	if (is_part_of_finding(owners, leftover, frames))
		return true;
	return event &&
	       (is_held(event) || has_id(&owners->reported_events, event->id) ||
		has_id(&owners->reported_events, event->root->id));
}

/*
 * A process that was left running may have memory until it exits, and events in
 * a socket. A put may have been paired with the get of an event that lives on.
 */
static bool may_be_in_use(const struct owners *owners,
			  const struct leftover *leftover)
{
	const struct snapshot *snap = owners->snap;
	const struct event *event = snapshot_event(snap, leftover->event);

	/* BPF's stack maps count there too. */
	if (leftover->taken == TAKEN_CALLCHAIN)
		return owners->processes &&
		       leftover->refs > or_zero(leftover->refs_then);
	/* An open /proc/PID/mem keeps an mm_struct, but nothing keeps a task. */
	if (is_noted(leftover))
		return leftover->taken == TAKEN_MM_STRUCT && leftover->reaped &&
		       leftover->refs > 0 && owners->processes;
	if (!is_memory(leftover) && known(leftover->refs) &&
	    owners->held_events &&
	    leftover->refs - or_zero(leftover->refs_then) <=
		    REFS_PER_EVENT * owners->held_events)
		return true;
	return is_survivor(snap, snapshot_task(snap, leftover->pid)) ||
	       is_survivor(snap, snapshot_task(snap, leftover->target_pid)) ||
	       (event && event->origin != ORIGIN_KERNEL && owners->processes);
}

struct strays find_strays(struct pass *pass)
{
	struct strays strays = { 0 };
	struct owners owners;

	find_owners(&owners, pass);
	for_each(leftover, pass->snap->leftovers) {
		const struct stack *stack =
			snapshot_stack(pass->snap, leftover->stack);
		const char *frames = stack ? stack->frames : NULL;

		if (leftover->taken == TAKEN_UNKNOWN ||
		    is_accounted_for(&owners, leftover, frames))
			continue;
		if (frames && is_memory(leftover)) {
			frames = requester(leftover, frames);
			if (!frames)
				continue;
		}
		if (may_be_in_use(&owners, leftover))
			pass->gaps[GAP_SURVIVORS] += leftover->round > 0;
		else
			*array_add(strays) = (struct stray){ leftover, frames };
	}
	free(owners.reported_events.at);
	free(owners.leaked_targets.at);
	free(owners.pinned_tasks.at);
	return strays;
}
