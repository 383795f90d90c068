// SPDX-License-Identifier: GPL-2.0-only
/*
 * The count that was last seen is in an object's note, so that calls which overlap
 * book each change once. The lock is taken for one object at a time.
 */
#include "compat/clock.h"
#include "compat/probed.h"
#include "hooks/hooks.h"
#include "trace/changes.h"
#include "trace/cpus.h"
#include "trace/sites.h"
#include "trace/stock.h"
#include "trace/window.h"

/* A caller and a target bring 17 each, and a record of namespaces 15. */
#define MAX_SLOTS 96

/**
 * struct slot - one object in a window
 * @note: of the object; it is another's once that is freed
 * @address: of the object
 * @serial: of the object
 * @change: of its count, that is not booked yet
 * @parked: an earlier change, that waits for the end of @parked_for
 * @site: where that change began
 * @parked_site: and where that one did
 * @next_site: where a get is known to be; or 0
 * @kind: an enum pa_counted
 * @is_shared: others may have had a part in @change
 */
struct slot {
	struct pa_item *note;
	const void *address;
	u32 serial;
	int change, parked;
	u16 site, parked_site, next_site;
	u8 kind;
	bool is_shared;
};

/**
 * struct pa_window - what a task's calls are watching
 * @owner: the call that opened it
 * @parked_for: a call that runs while an outer one is still making its event
 * @since_ns: when the counts were last read
 * @solitude: pa_solitude() at that time
 * @is_paused: the task is off its CPU, or RCU's callbacks run there
 * @nr_slots: in use
 * @slots: those of an inner call come after those of the outer one
 */
struct pa_window {
	const struct pa_call *owner, *parked_for;
	u64 since_ns, solitude;
	bool is_paused;
	int nr_slots;
	struct slot slots[MAX_SLOTS];
};

#define for_each_slot(slot, window)  \
	for (slot = (window)->slots; \
	     slot < (window)->slots + (window)->nr_slots; slot++)

static struct pa_stock windows;

int pa_windows_create(void)
{
	u32 limit = clamp(pa_sleepers, 64U, 4U * PA_MAX_SLEEPERS);

	return pa_stock_create(&windows, sizeof(struct pa_window), limit) ?
		       0 :
		       -ENOMEM;
}

void pa_windows_destroy(void)
{
	pa_stock_destroy(&windows);
}

/* Takes the lock. Returns NULL if the object has been freed. */
static struct pa_item *lock_note(const struct slot *slot)
{
	struct pa_item *note = slot->note;

	pa_lock();
	if (note->call && note->role == PA_NOTE && note->serial == slot->serial)
		return note;
	return NULL;
}

static void attach(const struct slot *slot, int got)
{
	struct pa_item *note = lock_note(slot);

	if (note && !note->watchers++)
		note->seen = pa_count_of(pa_object_of(note)) - got;
	pa_unlock();
}

static void detach(const struct slot *slot)
{
	struct pa_item *note = lock_note(slot);

	if (note)
		note->watchers--;
	pa_unlock();
}

static void add_to_slot(struct slot *slot, int change,
			const struct pa_call *call, bool is_shared)
{
	int before = slot->change;

	slot->change += change;
	if (slot->change && (!before || pa_signs_differ(before, slot->change)))
		slot->site = (change > 0 ? slot->next_site : 0) ?:
				     pa_site_of_call(call);
	slot->is_shared = slot->change && (slot->is_shared || is_shared);
	slot->next_site = 0;
}

static void restart(struct pa_window *window)
{
	window->since_ns = pa_hook_ns();
	window->solitude = pa_solitude();
}

/* Reads all counts. @call is the innermost one that ran since the last time. */
static void settle(struct pa_window *window, const struct pa_call *call)
{
	u64 since_ns = window->since_ns, solitude = window->solitude;
	struct pa_item *note;
	struct slot *slot;
	int change;

	restart(window);
	atomic64_add(window->since_ns - since_ns, window->owner->spent_ns);
	for_each_slot(slot, window) {
		change = 0;
		note = lock_note(slot);
		if (note) {
			change = pa_count_of(pa_object_of(note)) - note->seen;
			note->seen += change;
		}
		pa_unlock();
		if (change)
			add_to_slot(slot, change, call,
				    !solitude || solitude != pa_solitude());
	}
}

/* What is done for another program's event is that program's. */
static void book(struct pa_window *window, struct pa_call *call, u64 event)
{
	struct slot *slot;

	for_each_slot(slot, window) {
		struct pa_item like = { .object = slot->address };

		if (!slot->change)
			continue;
		like.call = call;
		like.taken = pa_taken_of(slot->kind);
		like.kind = slot->kind;
		like.serial = slot->serial;
		like.site = slot->site;
		like.change = slot->change;
		like.is_shared = slot->is_shared;
		if (lock_note(slot) && call->party != PA_OTHER_PROGRAM)
			pa_add_change(&like, event);
		pa_unlock();
		slot->change = 0;
		slot->is_shared = false;
	}
}

static struct slot *find_slot(struct pa_window *window, struct pa_object object)
{
	struct slot *slot;

	for_each_slot(slot, window)
		if (slot->address == object.address &&
		    slot->kind == object.kind)
			return slot;
	return NULL;
}

/* A call that looks up one object after another has done with the last. */
static struct slot *free_slot(struct pa_window *window,
			      const struct pa_call *call)
{
	struct slot *slot = window->slots + MAX_SLOTS;

	if (window->nr_slots < MAX_SLOTS)
		return &window->slots[window->nr_slots++];
	settle(window, call);
	while (slot-- > window->slots + MAX_SLOTS / 2) {
		if (!slot->change && !slot->parked) {
			detach(slot);
			return slot;
		}
	}
	pa_table_lose("trace_full");
	return NULL;
}

/* Returns NULL if there is no room. */
static struct slot *add_slot(struct pa_call *call, struct pa_object object,
			     int got)
{
	struct slot fresh = { .address = object.address, .kind = object.kind };
	struct slot *slot;

	pa_lock();
	fresh.note = pa_note_for(call, object, got);
	fresh.serial = fresh.note ? fresh.note->serial : 0;
	pa_unlock();
	slot = fresh.note ? free_slot(call->window, call) : NULL;
	if (slot) {
		*slot = fresh;
		attach(slot, got);
	}
	return slot;
}

static bool is_open(const struct pa_call *call)
{
	return call->window && !call->window->is_paused;
}

/* No kind leads back to itself, so the table of ways bounds the recursion. */
void pa_window_add(struct pa_call *call, struct pa_object object, int got,
		   u16 site)
{
	struct pa_object reached;
	unsigned int cursor = 0;
	struct slot *slot;

	if (!is_open(call) || call->party == PA_OTHER_PROGRAM ||
	    IS_ERR_OR_NULL(object.address))
		return;
	slot = find_slot(call->window, object);
	if (slot) {
		slot->next_site = slot->next_site ?: site;
		return;
	}
	if (pa_taken_of(object.kind)) {
		slot = add_slot(call, object, got);
		if (!slot)
			return;
		slot->next_site = site;
	}
	while (pa_next_reached(object, &cursor, &reached))
		pa_window_add(call, reached, 0, 0);
}

void pa_window_hand_over(struct pa_call *call, struct pa_object object)
{
	struct slot *slot = is_open(call) ? find_slot(call->window, object) :
					    NULL;

	if (!slot)
		return;
	settle(call->window, call);
	add_to_slot(slot, -1, call, false);
}

/* So a put is seen even where nothing else leads to the object any more. */
static void add_held(struct pa_call *call, u64 event)
{
	const struct pa_item *hold;
	struct pa_object object;
	int done, i;

	for (done = 0; done < PA_MAX_SEARCHED; done++) {
		pa_lock();
		hold = pa_first_hold(event);
		for (i = 0; hold && i < done; i++)
			hold = hold->older;
		object = hold && pa_object_exists(hold) ?
				 pa_object_of(hold) :
				 pa_object(NOTHING, NULL);
		pa_unlock();
		if (!hold)
			return;
		pa_window_add(call, object, 0, 0);
	}
}

static void open_window(struct pa_call *call)
{
	struct pa_window *window;

	pa_lock();
	window = pa_stock_get(&windows);
	pa_unlock();
	if (!window) {
		pa_table_lose("trace_missed");
		return;
	}
	window->owner = call;
	window->parked_for = NULL;
	window->is_paused = false;
	window->nr_slots = 0;
	restart(window);
	call->window = window;
	pa_window_add(call, pa_object(KERNEL, call), 0, 0);
	if (!pa_interrupt_level() && !(current->flags & PF_KTHREAD))
		pa_window_add(call, pa_object(TASK, current), 0, 0);
}

static u64 event_of(const struct pa_call *call)
{
	return call ? READ_ONCE(pa_owning_call(call)->event) : 0;
}

/* A driver may make a kernel counter for an event. What that event took is not its. */
static void park(struct pa_window *window, const struct pa_call *call)
{
	struct slot *slot;

	window->parked_for = call;
	for_each_slot(slot, window) {
		slot->parked = slot->change;
		slot->parked_site = slot->site;
		slot->change = 0;
	}
}

static void unpark(struct pa_window *window)
{
	struct slot *slot;

	window->parked_for = NULL;
	for_each_slot(slot, window) {
		if (slot->parked)
			slot->site = slot->parked_site;
		slot->change += slot->parked;
		slot->parked = 0;
	}
}

void pa_window_enter(struct pa_call *call, struct pa_object subject)
{
	if (is_open(call)) {
		settle(call->window, call->outer);
		if (event_of(call->outer) || call->party == PA_OTHER_PROGRAM)
			book(call->window, call->outer, event_of(call->outer));
		else if (call->outer->has_owner && !call->window->parked_for)
			park(call->window, call);
	} else if (!call->window && call->party != PA_OTHER_PROGRAM) {
		open_window(call);
	}
	if (!is_open(call))
		return;
	call->first_slot = call->window->nr_slots;
	pa_window_add(call, subject, 0, 0);
	if (event_of(call))
		add_held(call, event_of(call));
}

static void forget_from(struct pa_window *window, int first)
{
	while (window->nr_slots > first)
		detach(&window->slots[--window->nr_slots]);
}

/* A change waits for an event, since a call may get an object before it has one. */
void pa_window_leave(struct pa_call *call)
{
	struct pa_window *window = call->window;
	u64 event = event_of(call);

	if (!is_open(call))
		return;
	settle(window, call);
	if (event || window->owner == call || call->party == PA_OTHER_PROGRAM)
		book(window, call, event);
	if (window->parked_for == call)
		unpark(window);
	if (window->owner == call) {
		forget_from(window, 0);
		pa_lock();
		pa_stock_put(&windows, window);
		pa_unlock();
	} else if (event && event != event_of(call->outer)) {
		forget_from(window, call->first_slot);
	}
}

void pa_window_pause(struct pa_call *call)
{
	struct slot *slot;

	if (!is_open(call))
		return;
	settle(call->window, call);
	for_each_slot(slot, call->window)
		detach(slot);
	call->window->is_paused = true;
}

void pa_window_resume(struct pa_call *call)
{
	struct slot *slot;

	if (!call->window || !call->window->is_paused)
		return;
	call->window->is_paused = false;
	restart(call->window);
	for_each_slot(slot, call->window)
		attach(slot, 0);
}
