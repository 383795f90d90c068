// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event is in the ledger from the return of perf_event_alloc() to the entry
 * of _free_event(). Both run in task context, where probes do not miss. Their
 * other ends are hooked too: between the two ends an event holds references
 * and counts without being known, and either call can sleep for seconds.
 */
#include "compat/arch.h"
#include "compat/cgroup.h"
#include "hooks/creators.h"
#include "hooks/events.h"
#include "hooks/module_refs.h"
#include "hooks/opens.h"
#include "hooks/task_refs.h"
#include "hooks/trackers.h"
#include "ledger/churn.h"
#include "ledger/counters.h"
#include "ledger/events.h"
#include "ledger/excess.h"
#include "ledger/helpers.h"
#include "ledger/reserve.h"

/* What stands for the counts that events of its type share, if there are any. */
static const void *shared_counts(const struct perf_event *event)
{
	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		return PA_CHURN_BREAKPOINTS;
	return pa_event_trace_call(event) ? PA_CHURN_TRACE_EVENTS : NULL;
}

/* What the entry of perf_event_alloc() leaves for its return. */
struct alloc_call {
	struct pa_event_call call;
	const struct perf_event_attr *attr;
	struct pa_open_call *open; /* if it is opened; may still be NULL */
	u32 ticket; /* marks its helpers; see ledger/helpers.h */
	int syscall;
	u16 stack;
	bool opened;
};

/* A driver's callback may create a kernel counter inside the system call. */
static bool is_event_of_open(struct alloc_call *alloc)
{
	return alloc->syscall == __NR_perf_event_open &&
	       !pa_running_find(PA_IN_ALLOC | PA_IN_FREE) &&
	       pa_open_allocates(&alloc->open);
}

static int alloc_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct alloc_call *alloc = (struct alloc_call *)call->data;

	alloc->attr = pa_argument(regs, 0);
	alloc->ticket = 0;
	alloc->syscall = pa_current_syscall();
	alloc->opened = is_event_of_open(alloc);
	pa_event_call_begins(&alloc->call, PA_IN_ALLOC);
	/*
	 * All opens have the same kernel stack, and so do all forks, whose
	 * fifth argument is the parent. If the compiler has moved that
	 * argument, only the choice of saving a stack is wrong.
	 */
	if (alloc->opened || pa_argument(regs, 4))
		alloc->stack = 0;
	else
		alloc->stack = pa_stack_of_kernel(regs);

	pa_update_begins();
	return 0;
}

/* The counter's own call has ended, so the innermost one is its maker's. */
static void note_owner(struct pa_entry *counter)
{
	struct pa_running *call = pa_running_find(PA_IN_ALLOC);
	struct alloc_call *maker;

	if (!call) {
		pa_counter_created(counter);
		return;
	}
	maker = container_of(call, struct alloc_call, call.running);
	pa_helper_created(counter, &maker->ticket);
}

static void enter_new_event(const struct perf_event *event,
			    const struct alloc_call *alloc,
			    struct pa_held_refs held)
{
	struct pa_shard *shard = pa_shard_of(PA_EVENT, event);
	enum pa_origin origin = PA_KERNEL_COUNTER;
	const struct perf_event *leader = NULL;
	struct pa_entry *entry;

	if (event->parent) {
		origin = PA_INHERITED;
		pa_churn_touch(event->parent);
		pa_churn_touch(READ_ONCE(event->parent->ctx));
	} else if (alloc->opened) {
		origin = PA_OPENED;
		pa_open_made(alloc->open, event);
	}
	pa_churn_touch(event);
	pa_churn_touch(shared_counts(event));
	if (pa_event_css(event))
		pa_cgroup_adopt(pa_event_css(event), true);

	/* The reserve is for the event's context, which goes to another shard. */
	pa_reserve_top_up(pa_common);
	pa_reserve_top_up(shard);
	pa_lock_shard(shard);
	entry = pa_ledger_find(PA_EVENT, event);
	if (entry)
		pa_event_displace(entry);
	entry = pa_event_enter(event, event);
	if (entry) {
		pa_created_now(entry);
		entry->event.origin = origin;
		entry->event.held = held;
		entry->event.syscall = alloc->syscall;
		entry->event.stack = alloc->stack;
		leader = entry->event.leader;
		if (origin == PA_KERNEL_COUNTER)
			note_owner(entry);
	}
	pa_unlock_shard(shard);
	if (leader)
		pa_count_member(leader, event->id, 1);
	if (origin != PA_INHERITED)
		pa_trackers_tell(PA_FACT_BIRTH, event->id);
}

static int alloc_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)pa_return_value(regs);
	struct alloc_call *alloc = (struct alloc_call *)call->data;
	struct pa_held_refs held;

	pa_running_end(&alloc->call.running);
	if (IS_ERR(event))
		event = NULL;
	if (unlikely(alloc->ticket))
		pa_helpers_claim(alloc->ticket, event, alloc->attr);
	held = pa_module_alloc_ends(&alloc->call, event);
	if (event)
		enter_new_event(event, alloc, held);
	pa_update_ends();
	return 0;
}

/* What the entry of _free_event() leaves for its return, when the event is gone. */
struct free_call {
	struct pa_event_call call;
	struct pa_task_refs target;
	unsigned int nr_slots;
	u16 slots[6];
};

static void mark_busy(struct free_call *freeing, const void *object)
{
	if (object)
		freeing->slots[freeing->nr_slots++] = pa_churn_begin(object, 1);
}

/* A context can outlive its last event, and then nothing else points to it. */
static void remember_context(const struct perf_event *event)
{
	const struct task_struct *target = event->hw.target;
	struct pa_shard *shard;
	struct pa_entry *entry;

	if (!target)
		return;
	shard = pa_lock_object(PA_CONTEXT, event->ctx);
	entry = pa_context_adopt(event->ctx);
	if (entry && !entry->actor.pid) {
		if (target == current)
			pa_actor_is_current(&entry->actor);
		else
			pa_actor_of(&entry->actor, target);
	}
	pa_unlock_shard(shard);
}

static void forget_freed_event(const struct perf_event *event,
			       struct free_call *freeing)
{
	struct pa_shard *shard = pa_lock_object(PA_EVENT, event);
	struct pa_entry *entry = pa_ledger_find(PA_EVENT, event);
	const struct perf_event *leader = entry ? entry->event.leader : NULL;

	pa_module_free_begins(&freeing->call, event, entry);
	if (entry)
		pa_event_forget(entry);
	pa_unlock_shard(shard);
	if (leader)
		pa_count_member(leader, event->id, -1);
	if (unlikely(!entry))
		pa_event_was_unseen(event);
}

/*
 * Runs before the kernel releases anything. So whoever holds its shard's lock and
 * finds an event's entry knows that the event still has its references. The entry
 * goes last, so whoever misses it finds all that it leaves marked as busy.
 */
static int free_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct perf_event *event = pa_argument(regs, 0);
	struct free_call *freeing = (struct free_call *)call->data;
	const struct perf_event *parent = event->parent;

	pa_update_begins();
	pa_event_call_begins(&freeing->call, PA_IN_FREE);
	remember_context(event);
	pa_event_ends(event);
	pa_task_refs_before(&freeing->target, event->hw.target);

	freeing->nr_slots = 0;
	mark_busy(freeing, event->ctx);
	mark_busy(freeing, event->rb);
	mark_busy(freeing, shared_counts(event));
	mark_busy(freeing, pa_event_css(event));
	if (parent) {
		mark_busy(freeing, parent);
		/* Peek: some kernels have dropped the parent by now. */
		mark_busy(freeing, pa_peek(parent->ctx));
	}
	if (!parent)
		pa_trackers_tell(current->flags & PF_EXITING ? PA_FACT_DROP :
							       PA_FACT_FREE,
				 event->id);
	forget_freed_event(event, freeing);
	return 0;
}

static int free_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct free_call *freeing = (struct free_call *)call->data;
	unsigned int i;

	pa_running_end(&freeing->call.running);
	for (i = 0; i < freeing->nr_slots; i++)
		pa_churn_end(freeing->slots[i], 1);
	pa_task_refs_after(&freeing->target);
	pa_module_free_ends(&freeing->call);
	pa_update_ends();
	pa_wipe(&freeing->target, sizeof(freeing->target));
	return 0;
}

/* The free is armed first, so that no event is entered whose free is missed. */
struct pa_hook pa_event_hooks[] = {
	{ { "_free_event" },
	  { .entry_handler = free_entry,
	    .handler = free_return,
	    .data_size = sizeof(struct free_call),
	    .maxactive = PA_MAX_SLEEPERS } },
	/* Where the compiler split it, callers may jump past the first part. */
	{ { "perf_event_alloc.part.0", "perf_event_alloc",
	    "perf_event_alloc.constprop.0" },
	  { .entry_handler = alloc_entry,
	    .handler = alloc_return,
	    .data_size = sizeof(struct alloc_call),
	    .maxactive = PA_MAX_SLEEPERS } },
	{}
};

/* An RCU callback, so it can be missed: a capture validates what is left. */
static int context_freed(struct kprobe *probe, struct pt_regs *regs)
{
	struct rcu_head *head = pa_argument(regs, 0);
	const struct perf_event_context *ctx =
		container_of(head, struct perf_event_context, rcu_head);
	struct pa_shard *shard = pa_lock_object(PA_CONTEXT, ctx);
	struct pa_entry *entry = pa_ledger_find(PA_CONTEXT, ctx);

	if (entry) {
		pa_context_ends(entry->address, entry);
		pa_ledger_remove(entry);
	}
	pa_unlock_shard(shard);
	return 0;
}

struct pa_hook pa_context_hooks[] = { { { "free_ctx" },
					{ .kp.pre_handler = context_freed } },
				      {} };
