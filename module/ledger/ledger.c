// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of entries. New entries come from a reserve, which a worker refills
 * and trims. The hooks that can safely allocate keep it from running dry.
 */
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "ledger/ledger.h"
#include "ledger/losses.h"

/* A bucket for each 128 KiB of memory, which holds about 80 events. */
#define PAGES_PER_BUCKET (SZ_128K / PAGE_SIZE)
#define MIN_BUCKET_BITS 13
#define MAX_BUCKET_BITS 20

/* An event may bring its context, its cgroup and its task. */
#define ENTRIES_PER_BIRTH 4
/* Older kernels run a return handler under a lock that the scheduler may want. */
#define GFP_IN_HOOK ((GFP_NOWAIT & ~__GFP_KSWAPD_RECLAIM) | __GFP_NOWARN)

/* A capture adopts up to 320 events between two refills. */
#define MIN_RESERVE 384
#define MAX_RESERVE SZ_1M

/* The reserve must cover a burst of new objects until the worker runs. */
static unsigned int wanted_reserve = 4096;
module_param_named(reserve, wanted_reserve, uint, 0444);
MODULE_PARM_DESC(reserve, "Objects to keep room for, against a burst");

/* Outside low_reserve..high_reserve, the worker restores full_reserve. */
static unsigned int low_reserve, full_reserve, high_reserve;

unsigned int pa_max_objects = 2 << 20;
module_param_named(max_objects, pa_max_objects, uint, 0644);
MODULE_PARM_DESC(max_objects, "Most objects to track, at 112 bytes each");

static DEFINE_RAW_SPINLOCK(pa_ledger_lock);
static unsigned long holder_irq_flags;
static DEFINE_PER_CPU(bool, wants_lock);

static struct pa_entry **buckets;
static unsigned int bucket_bits;
static struct list_head kinds[PA_KINDS];
static unsigned int nr_entries;
static u64 last_id;

/* The rest of the current pass: after @done, up to and including @last. */
static struct {
	struct list_head *done, *last;
} pass;

static struct kmem_cache *entry_cache;
static struct pa_entry *reserve;
static unsigned int nr_reserve;

static siphash_key_t opaque_key;

/* To lockdep, x86's int3 is an NMI, in which it allows nothing but a trylock. */
static bool in_lockdep_nmi(void)
{
	return IS_ENABLED(CONFIG_LOCKDEP) && in_nmi();
}

void pa_lock(void) __acquires(&pa_ledger_lock)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_write(wants_lock, true);
	if (in_lockdep_nmi()) {
		while (!raw_spin_trylock(&pa_ledger_lock))
			cpu_relax();
	} else {
		raw_spin_lock(&pa_ledger_lock);
	}
	holder_irq_flags = irq_flags;
}

void pa_unlock(void) __releases(&pa_ledger_lock)
{
	unsigned long irq_flags = holder_irq_flags;

	/* Its preempt_enable() cannot reschedule with interrupts off. */
	preempt_disable();
	raw_spin_unlock(&pa_ledger_lock);
	raw_cpu_write(wants_lock, false);
	local_irq_restore(irq_flags);
	preempt_enable();
}

/* Whether this interrupts pa_lock() or its holder, as an NMI or a tracer can. */
bool pa_lock_is_ours(void)
{
	return this_cpu_read(wants_lock);
}

static void reserve_push(struct pa_entry *entry)
{
	entry->chain = reserve;
	reserve = entry;
	WRITE_ONCE(nr_reserve, nr_reserve + 1);
}

static struct pa_entry *reserve_pop(void)
{
	struct pa_entry *entry = reserve;

	if (entry) {
		reserve = entry->chain;
		WRITE_ONCE(nr_reserve, nr_reserve - 1);
	}
	return entry;
}

/* May sleep. A failure shows later, as a loss, if the reserve does run dry. */
void pa_ledger_refill(void)
{
	struct pa_entry *entry;

	while (READ_ONCE(nr_reserve) < full_reserve) {
		entry = kmem_cache_alloc(entry_cache,
					 GFP_KERNEL | __GFP_NOWARN);
		if (!entry)
			return;
		pa_lock();
		reserve_push(entry);
		pa_unlock();
	}
}

/* A trace must not take the entry for perf's, so the CPU counts as locked. */
static struct pa_entry *allocate_at_once(void)
{
	struct pa_entry *entry;
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_write(wants_lock, true);
	entry = kmem_cache_alloc(entry_cache, GFP_IN_HOOK);
	raw_cpu_write(wants_lock, false);
	local_irq_restore(irq_flags);
	return entry;
}

/*
 * For a burst that gives the worker no turn. Call it without the lock, at the
 * return of a function that allocates, where no allocator's lock can be held.
 * On PREEMPT_RT those locks sleep, and an int3 handler is like an NMI.
 */
void pa_ledger_top_up(void)
{
	struct pa_entry *entry;
	int i;

	if (likely(READ_ONCE(nr_reserve) >= low_reserve) ||
	    IS_ENABLED(CONFIG_PREEMPT_RT) || in_nmi())
		return;
	for (i = 0; i < ENTRIES_PER_BIRTH && (entry = allocate_at_once());
	     i++) {
		pa_lock();
		reserve_push(entry);
		pa_unlock();
	}
}

static void trim_reserve(unsigned int keep)
{
	struct pa_entry *entry;

	for (;;) {
		pa_lock();
		entry = nr_reserve > keep ? reserve_pop() : NULL;
		pa_unlock();
		if (!entry)
			return;
		kmem_cache_free(entry_cache, entry);
		cond_resched();
	}
}

static void balance_reserve(struct work_struct *work)
{
	pa_ledger_refill();
	trim_reserve(full_reserve);
}

static DECLARE_WORK(reserve_work, balance_reserve);
static struct workqueue_struct *reserve_queue;

/* Waking the worker takes scheduler locks, which must not nest in ours. */
static void queue_balancing(struct irq_work *work)
{
	queue_work(reserve_queue, &reserve_work);
}

static struct irq_work reserve_alarm;

static void wake_worker(void)
{
	if (!work_pending(&reserve_work))
		irq_work_queue(&reserve_alarm);
}

static struct pa_entry **bucket_of(const void *address)
{
	return &buckets[hash_ptr(address, bucket_bits)];
}

struct pa_entry *pa_ledger_find(enum pa_kind kind, const void *address)
{
	struct pa_entry *entry;

	lockdep_assert_held(&pa_ledger_lock);
	for (entry = *bucket_of(address); entry; entry = entry->chain)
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

/* Returns a blank entry with a fresh id, or counts a loss and returns NULL. */
struct pa_entry *pa_ledger_add(enum pa_kind kind, const void *address)
{
	struct pa_entry **bucket = bucket_of(address);
	struct pa_entry *entry;

	lockdep_assert_held(&pa_ledger_lock);
	if (nr_entries >= READ_ONCE(pa_max_objects)) {
		pa_lose(PA_LOSS_TABLE_FULL);
		return NULL;
	}
	if (nr_reserve < low_reserve)
		wake_worker();
	entry = reserve_pop();
	if (!entry) {
		pa_lose(PA_LOSS_NO_MEMORY);
		return NULL;
	}
	*entry = (struct pa_entry){
		.chain = *bucket,
		.address = address,
		.id = ++last_id,
		.kind = kind,
	};
	*bucket = entry;
	list_add_tail(&entry->order, &kinds[kind]);
	WRITE_ONCE(nr_entries, nr_entries + 1);
	return entry;
}

/* Unhashes @entry, so that its address can be reused, but keeps it listed. */
void pa_ledger_retire(struct pa_entry *entry)
{
	struct pa_entry **link = bucket_of(entry->address);

	while (*link != entry)
		link = &(*link)->chain;
	*link = entry->chain;
	entry->address = NULL;
}

/* Returns @entry to the reserve, and moves the cursor off it. */
void pa_ledger_remove(struct pa_entry *entry)
{
	lockdep_assert_held(&pa_ledger_lock);
	if (entry->address)
		pa_ledger_retire(entry);
	if (pass.done == &entry->order)
		pass.done = entry->order.prev;
	if (pass.last == &entry->order)
		pass.last = entry->order.prev;
	list_del(&entry->order);
	WRITE_ONCE(nr_entries, nr_entries - 1);
	reserve_push(entry);
	if (nr_reserve > high_reserve)
		wake_worker();
}

unsigned int pa_ledger_reserve(void)
{
	return wanted_reserve;
}

unsigned int pa_ledger_size(void)
{
	return READ_ONCE(nr_entries);
}

struct list_head *pa_ledger_list(enum pa_kind kind)
{
	return &kinds[kind];
}

/* Takes the lock. A pass leaves out entries added later, so that it ends. */
void pa_ledger_rewind(enum pa_kind kind)
{
	pa_lock();
	pass.done = &kinds[kind];
	pass.last = kinds[kind].prev;
	pa_unlock();
}

struct pa_entry *pa_ledger_next(void)
{
	lockdep_assert_held(&pa_ledger_lock);
	if (pass.done == pass.last)
		return NULL;
	pass.done = pass.done->next;
	return list_entry(pass.done, struct pa_entry, order);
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
	return in_lockdep_nmi() ? ktime_get_mono_fast_ns() :
				  ktime_get_coarse_ns();
}

void pa_born_now(struct pa_entry *entry)
{
	entry->born_ns = pa_coarse_ns();
	pa_actor_is_current(&entry->actor);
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
	int kind;

	if (wanted_reserve < MIN_RESERVE || wanted_reserve > MAX_RESERVE) {
		pr_err(KBUILD_MODNAME ": reserve must be between %d and %d\n",
		       MIN_RESERVE, MAX_RESERVE);
		return -EINVAL;
	}
	/* All CPUs' contexts are adopted at once, and some kernels have two. */
	full_reserve = wanted_reserve + 2 * num_possible_cpus();
	low_reserve = full_reserve - full_reserve / 8;
	high_reserve = full_reserve + full_reserve / 8;

	for (kind = 0; kind < PA_KINDS; kind++)
		INIT_LIST_HEAD(&kinds[kind]);
	init_irq_work(&reserve_alarm, queue_balancing);
	get_random_bytes(&opaque_key, sizeof(opaque_key));

	bucket_bits = clamp_t(int,
			      order_base_2(totalram_pages() / PAGES_PER_BUCKET),
			      MIN_BUCKET_BITS, MAX_BUCKET_BITS);
	buckets = vzalloc(sizeof(*buckets) << bucket_bits);
	/* kmemleak must not scan entries: they point to all that leaks. */
	entry_cache = kmem_cache_create("perfaudit_entry",
					sizeof(struct pa_entry), 0,
					SLAB_NOLEAKTRACE, NULL);
	reserve_queue =
		alloc_workqueue("perfaudit", WQ_UNBOUND | WQ_HIGHPRI, 1);
	if (!buckets || !entry_cache || !reserve_queue) {
		pa_ledger_stop();
		return -ENOMEM;
	}
	pa_ledger_refill();
	return 0;
}

/* The hooks and the files are gone by now, so nothing else is here. */
void pa_ledger_stop(void)
{
	struct pa_entry *entry, *next;
	int kind;

	irq_work_sync(&reserve_alarm);
	if (reserve_queue)
		destroy_workqueue(reserve_queue);
	for (kind = 0; kind < PA_KINDS; kind++) {
		list_for_each_entry_safe(entry, next, &kinds[kind], order) {
			kmem_cache_free(entry_cache, entry);
			cond_resched();
		}
	}
	trim_reserve(0);
	kmem_cache_destroy(entry_cache);
	vfree(buckets);
}
