// SPDX-License-Identifier: GPL-2.0-only
/* Keeps each live object's count, per address space. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/memory.h"
#include "refs/ledger.h"

/*
 * Freed memory holds anything, so a count is believed only if it is positive
 * and at most this far above the last one. The margin is narrow where the
 * object may well be gone: no traced call shows it alive, and none holds it.
 */
#define WIDE_MARGIN 65536
#define NARROW_MARGIN 16

struct object {
	uint64_t address;
	struct space *space;
	struct site *origin;
	struct tallies tallies;
	/* References taken less references put, by this space's own calls. */
	int64_t balance;
	/* The best knowledge of the real count. */
	int64_t count;
	/* The ledger's clock at the last call; a fork keeps it. */
	uint64_t changed_at;
	uint64_t creator_stack;
	uint32_t creator_tid;
	bool inherited;
	bool counted;
	bool confirmed;
	bool buried;
	TAILQ_ENTRY(object) grave;
};

/*
 * A fork copies no object. The child sees its parent's until either touches
 * one, so a parent outlives its children here, even when it is closed.
 */
struct space {
	struct ledger *ledger;
	void *objects;
	struct space *parent;
	uint64_t forked_at;
	LIST_HEAD(, space) children; /* youngest first */
	LIST_ENTRY(space) sibling;
	bool closed;
};

struct count_reader {
	read_count_fn read;
	void *data;
};

static int compare_addresses(const void *a, const void *b)
{
	const struct object *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static bool believable(int64_t count, int64_t last, int64_t margin)
{
	return count > 0 && count <= MAX(last, 0) + margin;
}

static int64_t references_left(const struct object *object, struct books *books)
{
	/* What a child was born with is for its parent to answer for. */
	if (object->count < 0)
		return MAX(object->count, object->inherited ?
						  MIN(object->balance, 0) :
						  INT64_MIN);
	if (object->inherited)
		return MIN(object->count, MAX(object->balance, 0));
	if (object->count && object->balance <= 0 && !object->confirmed) {
		books->unconfirmed++;
		return 0;
	}
	return object->count;
}

static void settle(struct object *object, int64_t left)
{
	books_enter(&object->space->ledger->books, object->origin,
		    &object->tallies, left,
		    object->inherited ? 0 : object->count - object->balance);
}

static void set_buried(struct object *object, bool buried)
{
	struct ledger *ledger = object->space->ledger;

	if (object->buried) {
		TAILQ_REMOVE(&ledger->graves, object, grave);
		ledger->nr_graves--;
	}
	object->buried = buried;
	if (buried) {
		TAILQ_INSERT_TAIL(&ledger->graves, object, grave);
		ledger->nr_graves++;
	}
}

static void free_object(void *data)
{
	struct object *object = data;

	set_buried(object, false);
	free(object->tallies.tally);
	free(object);
}

/* For an object that is known to be gone: it cannot have leaked. */
static void retire(struct object *object)
{
	struct space *space = object->space;

	if (object->count > 0 && !object->counted && !object->inherited)
		space->ledger->books.vanished++;
	if (!space->closed)
		settle(object,
		       object->count < 0 ?
			       references_left(object, &space->ledger->books) :
			       0);
	tdelete(object, &space->objects, compare_addresses);
	free_object(object);
}

static struct object *create(struct space *space, uint64_t address,
			     struct site *origin)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->address = address;
	object->space = space;
	object->origin = origin;
	must(tsearch(object, &space->objects, compare_addresses));
	return object;
}

static struct object *find_own(const struct space *space, uint64_t address)
{
	const struct object key = { .address = address };
	struct object **found = tfind(&key, &space->objects, compare_addresses);

	return found ? *found : NULL;
}

static struct object *inherit(struct space *space, const struct object *from)
{
	struct object *object = create(space, from->address, from->origin);

	object->count = from->count;
	object->counted = from->counted;
	object->changed_at = from->changed_at;
	object->inherited = true;
	set_buried(object, object->count <= 0);
	return object;
}

/* Finds an object in order to change it, unseen by any other space. */
static struct object *find_private(struct space *space, uint64_t address)
{
	struct object *object = find_own(space, address);
	struct space *child;

	for (child = space; !object && child->parent; child = child->parent) {
		const struct object *shared = find_own(child->parent, address);

		if (shared && shared->changed_at > child->forked_at)
			return NULL;
		if (shared)
			object = inherit(space, shared);
	}
	if (!object)
		return NULL;

	LIST_FOREACH(child, &space->children, sibling) {
		if (child->forked_at < object->changed_at)
			break;
		if (!find_own(child, address))
			inherit(child, object);
	}
	return object;
}

/* One constructor may wrap another, and return the object a second time. */
static bool wraps_constructor(const struct object *old, const struct call *call)
{
	return old->count > 0 && old->creator_tid == call->tid &&
	       old->creator_stack <= call->stack &&
	       old->origin->probe != call->site->probe;
}

static struct object *record_new(struct space *space, struct object *object,
				 const struct call *call)
{
	struct books *books = &space->ledger->books;

	if (object && wraps_constructor(object, call)) {
		tally_of(&object->tallies, object->origin)->site = call->site;
		object->origin = call->site;
	} else {
		if (object)
			retire(object);
		object = create(space, call->object, call->site);
		object->balance = 1;
		object->count = 1;
		tally_of(&object->tallies, call->site)->calls++;
		books->objects++;
	}
	object->creator_tid = call->tid;
	object->creator_stack = call->stack;
	object->counted = believable(call->count, 0, WIDE_MARGIN);
	if (object->counted)
		object->count = call->count;
	else if (call->count != COUNT_UNREAD)
		books->bad_counts++;
	return object;
}

static void record_change(struct object *object, const struct call *call)
{
	int step = call->site->probe->role == ROLE_GET ? 1 : -1;

	if (object->counted && call->count != COUNT_UNREAD) {
		if (believable(call->count, object->count, WIDE_MARGIN))
			object->count = call->count;
		else
			object->count = MIN(object->count, 0);
	}
	object->count += step;
	object->balance += step;
	tally_of(&object->tallies, call->site)->calls++;
}

static void forget_oldest(struct ledger *ledger)
{
	struct object *next = TAILQ_FIRST(&ledger->graves);

	while (next && ledger->nr_graves > LEDGER_GRAVES) {
		struct object *oldest = next;

		next = TAILQ_NEXT(oldest, grave);
		retire(oldest);
		ledger->forgot = true;
	}
}

void space_record(struct space *space, const struct call *call)
{
	enum role role = call->site->probe->role;
	struct ledger *ledger = space->ledger;
	struct object *object;

	ledger->books.calls[role]++;
	if (!call->object) {
		ledger->books.null_calls++;
		return;
	}

	object = find_private(space, call->object);
	if (role == ROLE_NEW) {
		object = record_new(space, object, call);
	} else if (object) {
		record_change(object, call);
	} else {
		ledger->books.strays[role]++;
		if (role == ROLE_PUT && ledger->forgot)
			ledger->books.late_puts++;
		return;
	}
	object->changed_at = ++ledger->clock;
	object->confirmed = false;
	set_buried(object, object->count <= 0);
	forget_oldest(ledger);
}

static void read_count(const void *node, VISIT visit, void *data)
{
	struct object *object = *(struct object *const *)node;
	const struct count_reader *reader = data;
	int64_t count, margin;

	if ((visit != postorder && visit != leaf) || !object->counted ||
	    object->count <= 0)
		return;
	count = reader->read(object->address, reader->data);
	if (count == COUNT_UNREAD)
		return;
	margin = object->balance > 0 ? WIDE_MARGIN : NARROW_MARGIN;
	object->count = believable(count, object->count, margin) ? count : 0;
	object->confirmed = true;
}

/* Takes in what untraced code has done since each object's last call. */
void space_read_counts(struct space *space, read_count_fn read, void *data)
{
	struct count_reader reader = { read, data };

	twalk_r(space->objects, read_count, &reader);
}

static void settle_at_close(const void *node, VISIT visit, void *books)
{
	struct object *object = *(struct object *const *)node;

	if (visit == postorder || visit == leaf)
		settle(object, references_left(object, books));
}

void space_close(struct space *space)
{
	twalk_r(space->objects, settle_at_close, &space->ledger->books);
	space->closed = true;

	while (space && space->closed && LIST_EMPTY(&space->children)) {
		struct space *parent = space->parent;

		if (parent)
			LIST_REMOVE(space, sibling);
		tdestroy(space->objects, free_object);
		free(space);
		space = parent;
	}
}

struct space *space_open(struct ledger *ledger, struct space *forked_from)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space->ledger = ledger;
	space->parent = forked_from;
	space->forked_at = ledger->clock;
	if (forked_from)
		LIST_INSERT_HEAD(&forked_from->children, space, sibling);
	return space;
}

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){};
	TAILQ_INIT(&ledger->graves);
}
