// SPDX-License-Identifier: GPL-2.0-only
/* Copies every known event. */
#include <linux/pid_namespace.h>

#include "capture/bpf.h"
#include "capture/counts.h"
#include "capture/drivers.h"
#include "capture/event.h"
#include "capture/names.h"
#include "compat/arch.h"
#include "compat/cgroup.h"
#include "compat/counts.h"
#include "compat/sample.h"
#include "ledger/buffers.h"
#include "ledger/churn.h"
#include "ledger/counters.h"
#include "ledger/likeness.h"

#define MAX_POLLERS 16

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

static const enum pa_word_origin origins[] = {
	[PA_OPENED] = PA_ORIGIN_OPEN,
	[PA_INHERITED] = PA_ORIGIN_INHERIT,
	[PA_KERNEL_COUNTER] = PA_ORIGIN_KERNEL,
};

static enum pa_word_event_state state_of(const struct perf_event *event)
{
	switch (event->state) {
	case PERF_EVENT_STATE_ACTIVE:
		return PA_STATE_ACTIVE;
	case PERF_EVENT_STATE_INACTIVE:
		return PA_STATE_INACTIVE;
	case PERF_EVENT_STATE_OFF:
		return PA_STATE_OFF;
	case PERF_EVENT_STATE_ERROR:
		return PA_STATE_ERROR;
	case PERF_EVENT_STATE_EXIT:
		return PA_STATE_EXIT;
	default:
		return pa_event_revoked(event) ? PA_STATE_REVOKED :
						 PA_STATE_DEAD;
	}
}

/* Whether the event's creator is, as far as it shows, still in the same call. */
static bool is_being_created(const struct pa_entry *entry)
{
	struct task_struct *task;
	bool same_call;

	rcu_read_lock();
	task = pid_task(find_pid_ns(entry->actor.tid, &init_pid_ns),
			PIDTYPE_PID);
	/* A tracer stops a task only before or after the work of a call. */
	same_call = task && !task->exit_state && !task_is_traced(task) &&
		    pa_task_syscall(task) == entry->event.syscall;
	rcu_read_unlock();
	return same_call;
}

static void describe_creation(const struct pa_capture *capture,
			      const struct pa_entry *entry,
			      struct pa_event_record *row)
{
	row->id = entry->id;
	row->origin = origins[entry->event.origin];
	row->age_ms = pa_age_ms(capture, entry->created_ns);
	if (entry->event.stack)
		row->stack = entry->event.stack;
	if (entry->event.origin == PA_KERNEL_COUNTER) {
		row->creator_exited = pa_creator_has_exited(entry);
		row->file_open = pa_counter_file_is_open(entry);
	}
	if (!entry->actor.pid)
		return;
	row->creator_pid = entry->actor.pid;
	row->creator_tid = entry->actor.tid;
	row->creator_uid = entry->actor.uid;
	memcpy(row->creator_comm, entry->actor.comm, TASK_COMM_LEN);
}

static void describe_target(struct pa_capture *capture,
			    struct pa_event_record *row)
{
	const struct cgroup_subsys_state *css = pa_event_css(&capture->event);
	const struct task_struct *target = capture->event.hw.target;
	struct pa_css_view view;

	if (capture->event.cpu >= 0)
		row->cpu = capture->event.cpu;
	if (target) {
		row->target_pid = pa_peek(target->tgid);
		row->target_tid = pa_peek(target->pid);
		pa_peek_bytes(row->target_comm, target->comm, TASK_COMM_LEN);
		row->target_state = pa_task_state(target);
	}
	if (css) {
		pa_read_css(css, &view);
		row->cgroup = pa_cgroup_path(capture, view.cgroup);
		row->cgroup_id = view.serial;
		row->cgroup_removed = !view.online;
	}
}

static s64 id_of(const struct perf_event *relative)
{
	return relative ? (s64)pa_peek(relative->id) ?: PA_NONE : PA_NONE;
}

static void describe_links(const struct pa_entry *entry,
			   const struct perf_event *event,
			   struct pa_event_record *row)
{
	const struct pmu *pmu = pa_event_context_pmu(event);

	row->parent = id_of(event->parent);
	row->aux_event = id_of(event->aux_event);
	if (event->group_leader != entry->address)
		row->leader = id_of(event->group_leader);
	if (pmu)
		row->pmu_context = pa_peek(pmu->type);
	/* The hook cannot tell a 32-bit program's open from the kernel's own. */
	if (!event->parent)
		row->origin = origins[event->owner == PA_TOMBSTONE ?
					      PA_KERNEL_COUNTER :
					      PA_OPENED];
	if (event->owner && event->owner != PA_TOMBSTONE)
		row->owner_tid = pa_peek(event->owner->pid);
	row->detached = !(event->attach_state & PERF_ATTACH_CONTEXT);
	if (event->parent && row->detached)
		row->opening = is_being_created(entry);
}

static void describe_group(const struct perf_event *live,
			   const struct perf_event *event,
			   struct pa_event_record *row)
{
	row->ungrouped = !(event->attach_state & PERF_ATTACH_GROUP);
	if (event->group_leader == live &&
	    (event->nr_siblings ||
	     event->sibling_list.next != &live->sibling_list))
		row->nr_siblings = event->nr_siblings;
}

static void describe_counts(struct perf_event *event,
			    struct pa_event_record *row)
{
	row->state = state_of(event);
	row->refcount = atomic_long_read(&event->refcount);
	row->pending_work = pa_event_pending_work(event);
	row->mmap_count = pa_event_mmap_count(event);
	row->user_read = pa_event_user_read(event);
	row->sample_read = !!(event->attr.sample_type & PERF_SAMPLE_READ);
	/* kgdb gives the slot back, clears destroy, and reserves a slot at need. */
	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		row->slots = !!event->destroy;
	row->locked = mutex_is_locked(&event->child_mutex) ||
		      mutex_is_locked(&event->mmap_mutex);
	/* Unsigned in the kernel, but no reader takes the 64th bit. */
	row->count = local64_read(&event->count) & S64_MAX;
	row->enabled_ns = event->total_time_enabled;
	row->running_ns = event->total_time_running;
}

static void describe_output(const struct perf_event *live,
			    struct perf_event *event,
			    struct pa_event_record *row)
{
	const struct list_head *node = event->waitq.head.next;

	row->period = event->attr.sample_period & S64_MAX;
	row->lost = pa_event_lost(event);
	row->throttled = event->hw.interrupts == U64_MAX;
	for (row->pollers = 0;
	     node && node != &live->waitq.head && row->pollers < MAX_POLLERS;
	     node = pa_peek(node->next))
		row->pollers++;
}

/* Returns whether the event is installed; else nothing in it may be followed. */
static bool describe(struct pa_capture *capture, const struct pa_entry *entry,
		     struct pa_event_record *row)
{
	struct perf_event *event = &capture->event;

	describe_creation(capture, entry, row);
	if (!pa_peek_bytes(event, entry->address, sizeof(*event)) ||
	    event->id != entry->id) {
		row->state = PA_STATE_VANISHED;
		return false;
	}
	if (!event->ctx) {
		row->state = PA_STATE_UNINSTALLED;
		/* The event may have been installed, and its open ended, just now. */
		row->opening = is_being_created(entry) ||
			       pa_event_is_live(entry->address);
		return false;
	}
	describe_target(capture, row);
	describe_links(entry, event, row);
	describe_group(entry->address, event, row);
	describe_counts(event, row);
	describe_output(entry->address, event, row);
	pa_capture_kind(capture, row);
	row->attr_hash = pa_attr_hash(event);
	return true;
}

static void adopt_context(const struct perf_event *event,
			  struct pa_event_record *row)
{
	struct pa_shard *shard = pa_lock_object(PA_CONTEXT, event->ctx);
	struct pa_entry *entry = pa_context_adopt(event->ctx);

	if (entry) {
		row->context = entry->id;
		entry->reached = true;
		if (!event->hw.target)
			entry->context.cpu = event->cpu;
		else if (!entry->actor.pid)
			pa_actor_of(&entry->actor, event->hw.target);
	}
	pa_unlock_shard(shard);
}

static void adopt_buffer(const struct perf_event *live,
			 struct pa_event_record *row)
{
	struct pa_entry *entry;

	pa_lock();
	entry = pa_buffer_adopt(pa_peek(live->rb));
	if (entry) {
		row->buffer = entry->id;
		entry->reached = true;
	}
	pa_unlock();
}

/* An event points only to older ones, so a younger one has reused the memory. */
static bool is_freed(const struct perf_event *relative, u64 own_id)
{
	const struct pa_entry *entry;
	struct pa_shard *shard;
	bool freed;

	if (!relative)
		return false;
	shard = pa_lock_object(PA_EVENT, relative);
	entry = pa_ledger_find(PA_EVENT, relative);
	freed = entry ? entry->id > own_id : !pa_event_is_live(relative);
	pa_unlock_shard(shard);
	return freed;
}

static void describe_relatives(const struct perf_event *live,
			       const struct perf_event *event,
			       struct pa_event_record *row)
{
	if (event->group_leader != live)
		row->leader_freed = is_freed(event->group_leader, event->id);
	row->parent_freed = is_freed(event->parent, event->id);
	row->aux_event_freed = is_freed(event->aux_event, event->id);
}

/*
 * What was read counts only if the event has not been freed meanwhile. If it
 * has not, its memory and all that it points to stay until the grace period ends.
 */
static bool still_exists(struct pa_capture *capture,
			 const struct pa_entry *copy, bool installed,
			 struct pa_event_record *row)
{
	const struct perf_event *event = &capture->event;
	bool exists;

	if (!copy->address)
		return true;
	if (installed)
		describe_relatives(copy->address, event, row);
	rcu_read_lock();
	exists = pa_entry_exists(copy);
	if (exists && installed) {
		adopt_context(event, row);
		if (event->rb)
			adopt_buffer(copy->address, row);
		if (pa_event_css(event))
			pa_cgroup_adopt(pa_event_css(event), false);
	}
	rcu_read_unlock();
	return exists;
}

static void count_abandoned(struct pa_capture *capture, u32 counts)
{
	for (; counts; counts &= counts - 1)
		capture->abandoned[__ffs(counts)]++;
}

void pa_capture_events(struct pa_capture *capture)
{
	struct pa_event_record draft, *row;
	struct pa_task_record *owner;
	struct pa_entry entry;
	bool installed;
	size_t i;

	pa_ledger_rewind(PA_EVENT);
	while (pa_next_entry(capture, &entry)) {
		pa_record_clear(&draft, sizeof(draft));
		installed = describe(capture, &entry, &draft);
		if (!still_exists(capture, &entry, installed, &draft))
			continue;
		if (!installed && draft.opening <= 0)
			count_abandoned(capture, entry.event.counts);
		if (draft.state != PA_STATE_VANISHED)
			pa_tally_event(capture);
		owner = installed ? pa_recall(capture->pool, PA_MEMO_TASK,
					      capture->event.owner) :
				    NULL;
		if (owner)
			owner->opened++;
		if (installed) {
			pa_capture_driver_facts(capture, &entry, &draft);
			pa_visit_program(capture,
					 pa_event_program(&capture->event));
		}
		row = pa_row_add(capture->pool, PA_RECORD_EVENT);
		*row = draft;
		row->churn = pa_churn_slot(entry.address);
	}

	/*
	 * A parent's count is compared with children that are copied after it,
	 * so its churn is read last. Until here the member holds the slot.
	 */
	for (i = 0; (row = pa_row(capture->pool, PA_RECORD_EVENT, i)); i++) {
		row->churn = pa_churn_in(row->churn);
		cond_resched();
	}
}
