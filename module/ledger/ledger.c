// SPDX-License-Identifier: GPL-2.0-only
/* The hash table of entries. Each bucket belongs to one shard. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "compat/clock.h"
#include "ledger/churn.h"
#include "ledger/ledger.h"
#include "ledger/losses.h"
#include "ledger/reserve.h"
#include "ledger/stacks.h"

/* A bucket for each 128 KiB of memory, which holds about 80 events. */
#define PAGES_PER_BUCKET (SZ_128K / PAGE_SIZE)
#define MIN_BUCKET_BITS 13
#define MAX_BUCKET_BITS 20
/* A buffer takes more memory than an event, so the common shard has fewer. */
#define COMMON_SHIFT 2
#define LOCK_TRIES 1000
#define MAX_EVENT_STACKS 512
#define EVENT_STACKS_BYTES (SZ_128K + SZ_4K)

unsigned int pa_max_objects = 2 << 20;
module_param_named(max_objects, pa_max_objects, uint, 0644);
MODULE_PARM_DESC(max_objects, "Most objects to track");

struct pa_stacks *pa_event_stacks;

/* The common shard's buckets follow those of the others. */
static struct pa_entry **buckets;
static unsigned int bucket_bits;
static atomic_t nr_entries;
static atomic64_t last_id;

static siphash_key_t opaque_key;

static size_t nr_buckets(void)
{
	return BIT(bucket_bits) + BIT(bucket_bits - COMMON_SHIFT);
}

/* A shard's index is the top of the same hash. */
static struct pa_entry **bucket_of(enum pa_kind kind, const void *address)
{
	u32 hash = hash_ptr(address, bucket_bits);

	lockdep_assert_held(&pa_shard_of(kind, address)->lock);
	if (kind >= PA_BUFFER)
		hash = BIT(bucket_bits) + (hash >> COMMON_SHIFT);
	return &buckets[hash];
}

struct pa_entry *pa_ledger_find(enum pa_kind kind, const void *address)
{
	struct pa_entry *entry;

	for (entry = *bucket_of(kind, address); entry; entry = entry->chain)
		if (entry->address == address && entry->kind == kind)
			break;
	return entry;
}

/* Returns NULL if the address belongs to another object by now. */
struct pa_entry *pa_ledger_find_id(enum pa_kind kind, const void *address,
				   u64 id)
{
	struct pa_entry *entry = pa_ledger_find(kind, address);

	return entry && entry->id == id ? entry : NULL;
}

bool pa_ledger_has(enum pa_kind kind, const void *address)
{
	struct pa_shard *shard = pa_lock_object(kind, address);
	bool found = pa_ledger_find(kind, address);

	pa_unlock_shard(shard);
	return found;
}

/* Returns a blank entry, or counts a loss and returns NULL. */
struct pa_entry *pa_ledger_add_id(enum pa_kind kind, const void *address,
				  u64 id)
{
	struct pa_shard *shard = pa_shard_of(kind, address);
	struct pa_entry **bucket = bucket_of(kind, address);
	struct pa_entry *entry;

	if (pa_ledger_size() >= READ_ONCE(pa_max_objects)) {
		pa_lose(PA_LOSS_TABLE_FULL);
		return NULL;
	}
	entry = pa_reserve_take(shard);
	if (!entry) {
		pa_lose(PA_LOSS_NO_MEMORY);
		return NULL;
	}
	*entry = (struct pa_entry){
		.chain = *bucket,
		.address = address,
		.id = id,
		.shard = shard - pa_shards,
		.kind = kind,
	};
	WRITE_ONCE(*bucket, entry);
	list_add_tail(&entry->order, &shard->entries[kind]);
	shard->newest[kind] = max(shard->newest[kind], id);
	atomic_inc(&nr_entries);
	return entry;
}

/* For an object that has no id of the kernel's. */
struct pa_entry *pa_ledger_add(enum pa_kind kind, const void *address)
{
	return pa_ledger_add_id(kind, address, atomic64_inc_return(&last_id));
}

/* Unhashes @entry, so that its address can be reused, but keeps it listed. */
void pa_ledger_retire(struct pa_entry *entry)
{
	struct pa_entry **link = bucket_of(entry->kind, entry->address);

	while (*link != entry)
		link = &(*link)->chain;
	WRITE_ONCE(*link, entry->chain);
	entry->address = NULL;
}

/* Makes @entry a spare one, and moves the capture's cursor off it. */
void pa_ledger_remove(struct pa_entry *entry)
{
	struct pa_shard *shard =
		entry->kind >= PA_BUFFER ? pa_common : pa_shards + entry->shard;

	if (entry->address)
		pa_ledger_retire(entry);
	if (shard->done == &entry->order)
		shard->done = entry->order.prev;
	list_del(&entry->order);
	atomic_dec(&nr_entries);
	pa_reserve_return(shard, entry);
}

unsigned int pa_ledger_size(void)
{
	return atomic_read(&nr_entries);
}

/* The highest id that an entry of @kind has had. */
u64 pa_ledger_newest(enum pa_kind kind)
{
	struct pa_shard *shard;
	u64 newest = 0;

	pa_for_each_shard_of(shard, kind) {
		pa_lock_shard(shard);
		newest = max(newest, shard->newest[kind]);
		pa_unlock_shard(shard);
	}
	return newest;
}

static bool try_hard_to_lock(struct pa_shard *shard)
{
	int tries;

	for (tries = 0; tries < LOCK_TRIES; tries++) {
		if (pa_trylock_shard(shard))
			return true;
		cpu_relax();
	}
	return false;
}

/*
 * Visits the entries even in a panic, when a CPU that has stopped may hold a lock
 * for good. Returns false if it had to leave some out.
 */
bool pa_ledger_try_visit(void (*visit)(const struct pa_entry *entry))
{
	struct pa_shard *shard, *stuck = NULL;
	const struct pa_entry *entry;
	size_t bucket;

	for (bucket = 0; bucket < nr_buckets(); bucket++) {
		shard = pa_shards + min(bucket >> (bucket_bits - pa_shard_bits),
					BIT(pa_shard_bits));
		if (shard == stuck || !READ_ONCE(buckets[bucket]))
			continue;
		if (!try_hard_to_lock(shard)) {
			stuck = shard;
			continue;
		}
		for (entry = buckets[bucket]; entry; entry = entry->chain)
			visit(entry);
		pa_unlock_shard(shard);
	}
	return !stuck;
}

/* A keyed hash of @address, in 48 bits, so that JSON readers keep it exact. */
s64 pa_opaque_id(const void *address)
{
	if (!address)
		return PA_NONE;
	return siphash_1u64((unsigned long)address, &opaque_key) >> 16;
}

void pa_actor_is_current(struct pa_actor *actor)
{
	memcpy(actor->comm, current->comm, TASK_COMM_LEN);
	actor->pid = current->tgid;
	actor->tid = current->pid;
	actor->uid = __kuid_val(current_uid());
}

/* Ages need only a tick's precision, and this clock is the cheapest. */
u64 pa_coarse_ns(void)
{
	/* To lockdep, x86's int3 is an NMI, in which it allows no seqcount. */
	if (IS_ENABLED(CONFIG_LOCKDEP) && in_nmi())
		return pa_hook_ns();
	return ktime_get_coarse_ns();
}

void pa_created_now(struct pa_entry *entry)
{
	entry->created_ns = pa_coarse_ns();
	pa_actor_is_current(&entry->actor);
}

/* Keeps the first caller, and flags a later one that has another name. */
void pa_note_caller(struct pa_entry *entry, bool is_first)
{
	if (is_first) {
		pa_created_now(entry);
		entry->many_actors = false;
	} else if (strncmp(entry->actor.comm, current->comm, TASK_COMM_LEN)) {
		entry->many_actors = true;
	}
}

/* For a task that may be gone. */
void pa_actor_of(struct pa_actor *actor, const struct task_struct *task)
{
	const struct cred *cred = pa_peek_pointer(&task->real_cred);

	pa_peek_bytes(actor->comm, task->comm, TASK_COMM_LEN);
	actor->pid = pa_peek(task->tgid);
	actor->tid = pa_peek(task->pid);
	actor->uid = pa_peek_int(&cred->uid);
}

int pa_ledger_start(void)
{
	int error = pa_shards_create();

	if (error)
		return error;
	get_random_bytes(&opaque_key, sizeof(opaque_key));
	bucket_bits = clamp_t(int,
			      order_base_2(totalram_pages() / PAGES_PER_BUCKET),
			      MIN_BUCKET_BITS, MAX_BUCKET_BITS);
	buckets = vzalloc(sizeof(*buckets) * nr_buckets());
	pa_event_stacks =
		pa_stacks_create(MAX_EVENT_STACKS, EVENT_STACKS_BYTES, false);
	error = pa_reserve_start() ?: pa_churn_create();
	if (!error && !(buckets && pa_event_stacks))
		error = -ENOMEM;
	if (error)
		pa_ledger_stop();
	return error;
}

/* The hooks and the files are gone by now, so nothing else is here. */
void pa_ledger_stop(void)
{
	pa_churn_destroy();
	pa_reserve_stop();
	vfree(pa_event_stacks);
	vfree(buckets);
	pa_shards_destroy();
}
