// SPDX-License-Identifier: GPL-2.0-only
/* Running calls by task, and holdings by address, in memory of a fixed size. */
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "compat/probed.h"
#include "trace/table.h"

#define CALL_BITS 10
#define ADDRESS_BITS 16
#define MIN_TRACED 64U
#define MAX_TRACED 16777216U
#define HOLDINGS_PER_CALL 2
/* Of one object's holdings, so that the lock is held for a bounded time. */
#define MAX_SEARCHED 64

static unsigned int max_traced = 128 << 10;
module_param(max_traced, uint, 0644);
MODULE_PARM_DESC(max_traced,
		 "Most allocations and references to list during run --repeat");

struct pa_table_state pa_table;

/* An item begins with a pointer, which links it while it is unused. */
struct stock {
	void *items, *unused;
	size_t size;
	u32 used, limit;
};

static struct stock calls, holdings;

/* A bucket is also read without the lock, to see whether it is empty. */
static struct {
	struct pa_call *running[1 << CALL_BITS];
	struct pa_holding *held[1 << ADDRESS_BITS];
} * buckets;

static bool stock_create(struct stock *stock, size_t size, u32 limit)
{
	*stock = (struct stock){
		.items = __vmalloc(size * limit,
				   GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY),
		.size = size,
		.limit = limit,
	};
	return stock->items;
}

static void *stock_get(struct stock *stock)
{
	void **item = stock->unused;

	if (item)
		stock->unused = *item;
	else if (stock->used < stock->limit)
		item = stock->items + stock->used++ * stock->size;
	else
		pa_table_lose("trace_full");
	return item;
}

static void stock_put(struct stock *stock, void *item)
{
	*(void **)item = stock->unused;
	stock->unused = item;
}

/* pa_table_destroy() also undoes a failure. */
int pa_table_create(void)
{
	u32 limit = clamp(READ_ONCE(max_traced), MIN_TRACED, MAX_TRACED);

	pa_table = (struct pa_table_state){ .limit = limit };
	buckets = vzalloc(sizeof(*buckets));
	if (buckets &&
	    stock_create(&holdings, sizeof(struct pa_holding), limit) &&
	    stock_create(&calls, sizeof(struct pa_call),
			 limit / HOLDINGS_PER_CALL))
		return 0;
	return -ENOMEM;
}

void pa_table_destroy(void)
{
	vfree(xchg(&calls.items, NULL));
	vfree(xchg(&holdings.items, NULL));
	vfree(xchg(&buckets, NULL));
}

void pa_table_lose(const char *reason)
{
	if (!READ_ONCE(pa_table.finished))
		WRITE_ONCE(pa_table.lost, reason);
}

static struct pa_call **call_bucket(void)
{
	return &buckets->running[hash_ptr(current, CALL_BITS)];
}

struct pa_call *pa_call_running(void)
{
	struct pa_call **bucket = call_bucket(), *call;
	int level;

	if (!READ_ONCE(*bucket))
		return NULL;
	level = pa_interrupt_level();
	pa_lock();
	call = *bucket;
	while (call && (call->task != current || call->level != level))
		call = call->next;
	pa_unlock();
	return call;
}

struct pa_call *pa_call_begin(const char *hook, unsigned long stack_pointer)
{
	struct pa_call **bucket = call_bucket(), *call;
	int level = pa_interrupt_level();

	pa_lock();
	call = stock_get(&calls);
	if (call) {
		*call = (struct pa_call){
			.next = *bucket,
			.task = current,
			.hook = hook,
			.stack_pointer = stack_pointer,
			.users = 1,
			.round = READ_ONCE(pa_table.round),
			.syscall = -1,
			.type = -1,
			.descriptor = -1,
			.level = level,
		};
		WRITE_ONCE(*bucket, call);
	}
	pa_unlock();
	if (call && !level) {
		pa_actor_is_current(&call->actor);
		if (!(current->flags & PF_KTHREAD))
			call->syscall = pa_current_syscall();
	}
	return call;
}

static void put_call(struct pa_call *call)
{
	if (!--call->users)
		stock_put(&calls, call);
}

void pa_call_end(struct pa_call *call)
{
	struct pa_call **link = call_bucket();

	pa_lock();
	while (*link != call)
		link = &(*link)->next;
	WRITE_ONCE(*link, call->next);
	call->task = NULL;
	put_call(call);
	pa_unlock();
}

static struct pa_holding **address_bucket(const void *address)
{
	return &buckets->held[hash_ptr(address, ADDRESS_BITS)];
}

/* The link to the newest holding of @address; to NULL if it has none. */
static struct pa_holding **newest(const void *address)
{
	struct pa_holding **link = address_bucket(address);

	while (*link && (*link)->address != address)
		link = &(*link)->next;
	return link;
}

static void add(const struct pa_holding *like)
{
	struct pa_holding **link = newest(like->address), *holding;

	holding = READ_ONCE(pa_table.finished) ? NULL : stock_get(&holdings);
	if (!holding)
		return;
	*holding = *like;
	holding->type = like->call->type;
	holding->older = *link;
	holding->next = *link ? xchg(&(*link)->next, NULL) : NULL;
	holding->call->users++;
	WRITE_ONCE(*link, holding);
	WRITE_ONCE(pa_table.used, holdings.used);
}

/* @link is in a bucket's chain, or is the @older of a newer holding. */
static void drop(struct pa_holding **link)
{
	struct pa_holding *holding = *link;

	if (holding->older)
		holding->older->next = holding->next;
	WRITE_ONCE(*link, holding->older ?: holding->next);
	put_call(holding->call);
	holding->call = NULL;
	stock_put(&holdings, holding);
}

/* Lists a copy of @like, whose call is running. */
void pa_take(const struct pa_holding *like)
{
	pa_lock();
	add(like);
	pa_unlock();
}

/* For an object whose puts are not seen: once per round and PMU is enough. */
void pa_take_once(const struct pa_holding *like)
{
	const struct pa_holding *holding;
	int searched = 0;

	pa_lock();
	for (holding = *newest(like->address);
	     holding && holding->call->round == like->call->round &&
	     searched++ < MAX_SEARCHED;
	     holding = holding->older) {
		if (holding->taken == like->taken &&
		    holding->type == like->call->type)
			goto out;
	}
	add(like);
out:
	pa_unlock();
}

/* How likely it is that the put @like matches the get @holding; 0 if it cannot. */
static int kinship(const struct pa_holding *holding,
		   const struct pa_holding *like)
{
	u64 event = READ_ONCE(holding->call->event);

	if (holding->taken != like->taken)
		return 0;
	return 1 + 2 * (holding->by_itself == like->by_itself) +
	       (holding->call == like->call ||
		(event && event == like->call->event));
}

/* Any get of the object would balance the put. The choice decides whom to blame. */
void pa_give_back(const struct pa_holding *like)
{
	struct pa_holding **link, **best = NULL;
	int searched = 0, score, best_score = 0;

	pa_lock();
	for (link = newest(like->address); *link && searched++ < MAX_SEARCHED;
	     link = &(*link)->older) {
		score = kinship(*link, like);
		if (score > best_score) {
			best_score = score;
			best = link;
		}
	}
	if (best)
		drop(best);
	pa_unlock();
}

/* The memory at @address is freed, and with it any object that was there. */
void pa_forget_address(const void *address)
{
	struct pa_holding **link;
	bool more = READ_ONCE(*address_bucket(address));

	while (more) {
		pa_lock();
		link = newest(address);
		more = *link && (*link)->older;
		if (*link)
			drop(link);
		pa_unlock();
	}
}

struct pa_holding *pa_holding_at(u32 index)
{
	struct pa_holding *holding = holdings.items + index * holdings.size;

	return holding->call ? holding : NULL;
}
