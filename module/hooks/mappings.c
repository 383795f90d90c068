// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hooks on mapping and unmapping. Each call is journalled with what the two
 * counters did and what they should have done: a new area costs its size, a
 * further mapping of it costs nothing, and the last unmap returns each share to
 * who paid it.
 *
 * The mmap lock keeps perf's operations on one address space apart. Those of
 * one user can overlap, which journal.c deals with.
 */
#include <linux/mm.h>

#include "compat/arch.h"
#include "compat/clock.h"
#include "compat/counts.h"
#include "compat/system.h"
#include "hooks/hooks.h"
#include "hooks/journal.h"
#include "hooks/mappings.h"
#include "hooks/refusals.h"
#include "hooks/running.h"
#include "ledger/buffers.h"
#include "ledger/churn.h"
#include "ledger/events.h"
#include "ledger/excess.h"
#include "ledger/losses.h"
#include "ledger/reserve.h"

/* What the entry of a call leaves for its return. */
struct call {
	struct pa_running running; /* only a map is listed */
	const struct perf_event *event; /* may be gone by an unmap's return */
	const struct vm_area_struct *vma; /* of a map */
	const struct mm_struct *mm;
	const struct user_struct *user; /* NULL if no window was opened */
	const void *buffer;
	u64 event_id, buffer_id;
	s64 user_before, pinned_before;
	uid_t uid;
	u32 pages;
	u32 pages_at_stake;
	u32 blind_seq;
	u16 slots[4];
	u16 unmaps;
	u8 stage; /* at which a map of an AUX area failed */
	bool is_aux, overlapped;
	bool user_read; /* the event had that flag when a map began */
	bool undone; /* the map has called perf_mmap_close() */
};

static struct call *running_map(void)
{
	struct pa_running *map = pa_running_find(PA_IN_MMAP);

	return map ? container_of(map, struct call, running) : NULL;
}

/*
 * perf_mmap() may undo a late failure by calling perf_mmap_close(). That is
 * part of the refusal, and no operation of its own.
 */
static bool undoes_map(const struct vm_area_struct *vma)
{
	struct call *map = running_map();

	if (!map || map->vma != vma)
		return false;
	map->undone = true;
	return true;
}

static void begin(struct call *call, struct vm_area_struct *vma,
		  const struct user_struct *user, u32 pages_at_stake)
{
	call->event_id = call->event->id;
	call->blind_seq = pa_blind_seq();
	call->mm = vma->vm_mm;
	call->pages = vma_pages(vma);
	call->is_aux = vma->vm_pgoff;
	call->pinned_before = atomic64_read(&call->mm->pinned_vm);

	call->user = pa_user_operation_begins(user) ? user : NULL;
	call->user_before = pa_peek_long(&user->PA_USER_COUNTER);
	call->uid = pa_peek_int(&user->uid);
	if (!call->user)
		pa_blind_begin();

	call->pages_at_stake = pages_at_stake;
	call->slots[0] = pa_churn_begin(call->event, 1);
	call->slots[1] = pa_churn_begin(call->buffer, 1);
	call->slots[2] = pa_churn_begin(user, pages_at_stake);
	call->slots[3] = pa_churn_begin(call->mm, pages_at_stake);
}

static void describe(const struct call *call, enum pa_word_op op,
		     struct pa_operation_record *operation)
{
	pa_record_clear(operation, sizeof(*operation));
	operation->time_ns = pa_hook_ns();
	operation->op = op;
	operation->pid = current->tgid;
	operation->tid = current->pid;
	memcpy(operation->comm, current->comm, TASK_COMM_LEN);
	operation->event = call->event_id;
	operation->area = call->is_aux ? PA_AREA_AUX : PA_AREA_DATA;
	operation->pages = call->pages;
	operation->mm = pa_opaque_id(call->mm);
	operation->threads = get_nr_threads(current) > 1 ||
			     current->mm != call->mm;
	operation->pinned_before = call->pinned_before;
	operation->pinned_after = atomic64_read(&call->mm->pinned_vm);
	operation->pinned_due = 0;
	operation->user_due = 0;
	if (call->user) {
		operation->uid = call->uid;
		operation->user_before = call->user_before;
	}
}

static s64 pinned_change(const struct pa_operation_record *operation)
{
	return operation->pinned_after - operation->pinned_before;
}

static void end(const struct call *call, struct pa_operation_record *operation)
{
	if (operation->pinned_due != PA_NONE &&
	    operation->pinned_due != pinned_change(operation) &&
	    !pa_was_blind_since(call->blind_seq))
		operation->pinned_shift = pinned_change(operation) -
					  operation->pinned_due;
	pa_user_operation_ends(call->user, operation);
	if (!call->user)
		pa_blind_end();

	pa_churn_end(call->slots[0], 1);
	pa_churn_end(call->slots[1], 1);
	pa_churn_end(call->slots[2], call->pages_at_stake);
	pa_churn_end(call->slots[3], call->pages_at_stake);
}

static void count_mapping(struct pa_entry *buffer, bool is_aux, int change)
{
	struct pa_entry *aux = pa_ledger_find(PA_AUX, buffer->address);

	buffer->area.mappings += change;
	if (is_aux && aux)
		aux->area.mappings += change;
}

static int map_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct vm_area_struct *vma = pa_argument(regs, 1);
	const struct file *file = pa_argument(regs, 0);
	struct call *call = (struct call *)instance->data;

	pa_running_begin(&call->running, PA_IN_MMAP);
	call->vma = vma;
	call->stage = PA_STAGE_UNKNOWN;
	call->undone = false;
	call->event = file->private_data;
	call->user_read = pa_event_user_read(call->event);
	call->buffer = READ_ONCE(call->event->rb);
	pa_lock();
	/* A huge request is refused, and must not inflate the churn. */
	begin(call, vma, current_user(), min(vma_pages(vma), 1UL << 24));
	pa_unlock();
	return 0;
}

static int buffer_allocated(struct kretprobe_instance *instance,
			    struct pt_regs *regs)
{
	const void *buffer = (const void *)pa_return_value(regs);

	if (!buffer)
		return 0;
	pa_reserve_top_up(pa_common);
	pa_lock();
	pa_area_created(PA_BUFFER, buffer, *(const int *)instance->data + 1);
	pa_churn_touch(buffer);
	pa_unlock();
	return 0;
}

static int buffer_allocating(struct kretprobe_instance *instance,
			     struct pt_regs *regs)
{
	*(int *)instance->data = (long)pa_argument(regs, 0);
	return 0;
}

static int aux_allocating(struct kprobe *probe, struct pt_regs *regs)
{
	const void *buffer = pa_argument(regs, 0);

	pa_lock();
	if (pa_buffer_adopt(buffer))
		pa_area_created(PA_AUX, buffer, (long)pa_argument(regs, 3));
	pa_unlock();
	return 0;
}

/*
 * A failing rb_alloc_aux() frees the pages that it got. If it got them all, it has
 * called setup_aux(), unless they had to be in one piece.
 */
static int aux_freed(struct kprobe *probe, struct pt_regs *regs)
{
	const void *buffer = pa_argument(regs, 0);
	struct call *call = running_map();
	struct pa_buffer_view view;

	if (!call || call->undone || call->buffer != buffer ||
	    !pa_knows_buffers())
		return 0;
	pa_read_buffer(buffer, &view);
	if (view.aux_nr_pages < call->pages)
		call->stage = PA_STAGE_ALLOC;
	else if ((call->vma->vm_flags & VM_WRITE) ||
		 !(pa_peek(call->event->pmu->capabilities) &
		   PERF_PMU_CAP_AUX_NO_SG))
		call->stage = PA_STAGE_SETUP_AUX;
	return 0;
}

struct pa_hook pa_aux_failure_hooks[] = { { { "__rb_free_aux" },
					    { .kp.pre_handler = aux_freed } },
					  {} };

/* The area that this very call allocated, if it did. */
static struct pa_entry *own_area(const struct call *call, const void *buffer)
{
	struct pa_entry *area =
		pa_ledger_find(call->is_aux ? PA_AUX : PA_BUFFER, buffer);

	if (area && area->state == PA_AREA_PAYING &&
	    area->actor.tid == current->pid)
		return area;
	return NULL;
}

/*
 * Records who paid for a new area. How the kernel splits the charge between the
 * user and the mm depends on earlier charges, so the split is read.
 */
static void price(const struct call *call, struct pa_entry *area,
		  struct pa_operation_record *operation)
{
	s64 pinned = pinned_change(operation);
	struct pa_buffer_view view;

	area->area.mm = call->mm;
	if (pa_knows_buffers()) {
		pa_read_buffer(area->address, &view);
		pinned = call->is_aux ? view.aux_mmap_locked : view.mmap_locked;
	} else if (operation->threads &&
		   pinned + pa_peek_long(&call->user->PA_USER_COUNTER) -
				   call->user_before !=
			   call->pages) {
		/* Another thread may have pinned or released pages meanwhile. */
		area->state = PA_AREA_UNPRICED;
		operation->user_due = PA_NONE;
		operation->pinned_due = PA_NONE;
		return;
	}
	pa_area_set_pinned(area, pinned);
	operation->user_due = pa_area_user_pages(area);
	operation->pinned_due = area->area.pinned;
}

static int map_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call *call = (struct call *)instance->data;
	const void *address = READ_ONCE(call->event->rb);
	int error = pa_return_value(regs);
	struct pa_operation_record operation;
	struct pa_entry *buffer, *area;

	pa_running_end(&call->running);
	if (!call->user_read && pa_event_user_read(call->event))
		pa_context_late_user_read(READ_ONCE(call->event->ctx));
	describe(call, error ? PA_OP_REFUSED : PA_OP_MAP, &operation);
	pa_lock();
	if (error) {
		area = own_area(call, address);
		if (area && call->is_aux)
			pa_ledger_remove(area);
		pa_explain_refusal(error, call->stage, &operation);
	} else {
		buffer = pa_buffer_adopt(address);
		area = own_area(call, address);
		if (area)
			price(call, area, &operation);
		if (buffer) {
			count_mapping(buffer, call->is_aux, 1);
			operation.buffer = buffer->id;
			pa_churn_touch(address);
		}
	}
	end(call, &operation);
	pa_unlock();
	if (error)
		pa_map_refused(error, call->stage, call->event, call->vma,
			       &operation);
	pa_wipe_call(call);
	return 0;
}

/* A mapping is being moved, split or copied into a child. */
static int mapping_copied(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = pa_argument(regs, 0);
	const struct perf_event *event = vma->vm_file->private_data;
	struct pa_entry *buffer;

	pa_lock();
	buffer = pa_buffer_adopt(READ_ONCE(event->rb));
	if (buffer) {
		count_mapping(buffer, vma->vm_pgoff, 1);
		pa_churn_touch(buffer->address);
	}
	pa_churn_touch(event);
	pa_unlock();
	return 0;
}

/*
 * The mappings that a buffer counts at its last unmap, of an AUX area that it lacks.
 * Another call on it would have had to pass the common lock, which the caller holds.
 */
static int aux_mappings_left(const void *buffer)
{
	struct pa_buffer_view view;

	if (!pa_knows_buffers() || !pa_churn_rests(buffer) || pa_is_damaged())
		return 0;
	pa_read_buffer(buffer, &view);
	return view.mmap_count == 1 && !view.aux_nr_pages ?
		       view.aux_mmap_count :
		       0;
}

static int unmap_entry(struct kretprobe_instance *instance,
		       struct pt_regs *regs)
{
	struct vm_area_struct *vma = pa_argument(regs, 0);
	struct call *call = (struct call *)instance->data;
	struct pa_entry *buffer, *aux;
	int aux_left = 0;

	if (undoes_map(vma))
		return 1;
	call->event = vma->vm_file->private_data;
	call->buffer = READ_ONCE(call->event->rb);

	pa_lock();
	buffer = pa_buffer_adopt(call->buffer);
	aux = pa_ledger_find(PA_AUX, call->buffer);
	if (buffer) {
		aux_left = aux_mappings_left(call->buffer);
		call->buffer_id = buffer->id;
		call->overlapped = buffer->area.unmapping++;
		call->unmaps = ++buffer->area.unmaps;
		begin(call, vma, buffer->area.user,
		      buffer->area.pages + (aux ? aux->area.pages : 0));
	} else {
		call->buffer_id = 0;
		begin(call, vma, NULL, 0);
	}
	pa_unlock();
	if (unlikely(aux_left))
		pa_buffer_ends_counting(aux_left);
	return 0;
}

/* Adds to @operation what the end of @area should give back to its caller. */
static void refund(const struct call *call, struct pa_entry *area,
		   struct pa_operation_record *operation, bool *unpriced)
{
	bool is_first = operation->paid_uid == PA_NONE;
	struct pa_payer payer;

	*unpriced |= area->state != PA_AREA_PAID;
	if (area->state != PA_AREA_PAID)
		return;
	if (area->area.user == call->user)
		operation->user_due -= pa_area_user_pages(area);
	if (!area->area.mm || area->area.mm == call->mm)
		operation->pinned_due -= area->area.pinned;

	pa_area_payer(area, &payer);
	operation->paid_user = payer.user_pages +
			       (is_first ? 0 : operation->paid_user);
	operation->paid_pinned = payer.pinned_pages +
				 (is_first ? 0 : operation->paid_pinned);

	/* Of two areas that end together, name a payer who is not the caller. */
	if (!is_first && (operation->paid_uid != call->uid ||
			  operation->paid_mm != operation->mm))
		return;
	operation->paid_uid = payer.uid;
	operation->paid_mm = payer.mm;
	operation->paid_pid = payer.pid;
	memcpy(operation->paid_comm, payer.comm, TASK_COMM_LEN);
}

/* Works out which areas an unmap ended, and what it should have refunded. */
static void settle(const struct call *call, struct pa_entry *buffer,
		   struct pa_operation_record *operation)
{
	struct pa_entry *aux = pa_ledger_find(PA_AUX, call->buffer);
	bool ended, aux_ended, freed, unpriced = false;
	struct pa_buffer_view view = {};

	count_mapping(buffer, call->is_aux, -1);
	if (pa_knows_buffers()) {
		/* If its memory was reused, it has been freed. */
		if (!pa_buffer_view(buffer, &view))
			memset(&view, 0, sizeof(view));
		ended = view.mmap_count <= 0;
		aux_ended = view.aux_mmap_count <= 0;
		freed = view.refcount <= 0;
	} else {
		unpriced = !buffer->created_ns;
		ended = !buffer->area.mappings;
		aux_ended = aux && !aux->area.mappings;
		freed = ended;
	}

	if (aux && aux->state != PA_AREA_PAYING && (ended || aux_ended)) {
		if (!aux_ended)
			operation->aux_left = aux->area.pages;
		refund(call, aux, operation, &unpriced);
		pa_ledger_remove(aux);
	}
	if (ended && buffer->state != PA_AREA_ENDED) {
		refund(call, buffer, operation, &unpriced);
		buffer->state = PA_AREA_ENDED;
	}
	if (unpriced)
		operation->user_due = PA_NONE;
	/* Of two unmaps at once, either may have been the kernel's last. */
	if (unpriced || call->overlapped || call->unmaps != buffer->area.unmaps)
		operation->pinned_due = PA_NONE;
	if (!--buffer->area.unmapping && freed)
		pa_buffer_remove(buffer);
}

static int unmap_return(struct kretprobe_instance *instance,
			struct pt_regs *regs)
{
	const struct call *call = (const struct call *)instance->data;
	struct pa_operation_record operation;
	struct pa_entry *buffer;

	describe(call, PA_OP_UNMAP, &operation);
	pa_lock();
	buffer = pa_ledger_find(PA_BUFFER, call->buffer);
	if (buffer && buffer->id == call->buffer_id) {
		operation.buffer = buffer->id;
		settle(call, buffer, &operation);
	} else {
		operation.user_due = PA_NONE;
		operation.pinned_due = PA_NONE;
	}
	end(call, &operation);
	pa_unlock();
	pa_wipe(instance->data, sizeof(*call));
	return 0;
}

/* Unmaps are armed first, so that no map is seen whose unmap is missed. */
struct pa_hook pa_mapping_hooks[] = {
	{ { "perf_mmap_close" },
	  { .entry_handler = unmap_entry,
	    .handler = unmap_return,
	    .data_size = sizeof(struct call),
	    .maxactive = PA_MAX_SLEEPERS / 2 } },
	{ { "perf_mmap_open" }, { .kp.pre_handler = mapping_copied } },
	/* All who map a ring again wait here for the same grace period. */
	{ { "perf_mmap" },
	  { .entry_handler = map_entry,
	    .handler = map_return,
	    .data_size = sizeof(struct call),
	    .maxactive = PA_MAX_SLEEPERS * 4 } },
	{ { "rb_alloc_aux" }, { .kp.pre_handler = aux_allocating } },
	{ { "rb_alloc" },
	  { .entry_handler = buffer_allocating,
	    .handler = buffer_allocated,
	    .data_size = sizeof(int),
	    .maxactive = PA_MAX_SLEEPERS / 2 } },
	{}
};
