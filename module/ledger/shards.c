// SPDX-License-Identifier: GPL-2.0-only
/* Makes the shards, and takes their locks in any context. */
#include <linux/hardirq.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/vmalloc.h>

#include "ledger/shards.h"

struct pa_shard *pa_shards, *pa_common;
unsigned int pa_shard_bits;

/* How many of the locks this CPU holds or waits for. */
static DEFINE_PER_CPU(int, lock_depth);

int pa_shards_create(void)
{
	struct pa_shard *shard;
	int kind;

	pa_shard_bits = min_t(int, order_base_2(num_possible_cpus()) + 2,
			      PA_MAX_SHARD_BITS);
	pa_shards = vzalloc(sizeof(*pa_shards) * (BIT(pa_shard_bits) + 1));
	if (!pa_shards)
		return -ENOMEM;
	pa_common = pa_shards + BIT(pa_shard_bits);
	pa_for_each_shard(shard) {
		/* Each of these calls is a class of its own to lockdep. */
		if (shard == pa_common)
			raw_spin_lock_init(&pa_common->lock);
		else
			raw_spin_lock_init(&shard->lock);
		for (kind = 0; kind < PA_KINDS; kind++)
			INIT_LIST_HEAD(&shard->entries[kind]);
	}
	return 0;
}

void pa_shards_destroy(void)
{
	vfree(pa_shards);
}

void pa_lock_shard(struct pa_shard *shard) __acquires(&shard->lock)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_inc(lock_depth);
	/* To lockdep, x86's int3 is an NMI, where it allows only a trylock. */
	if (IS_ENABLED(CONFIG_LOCKDEP) && in_nmi()) {
		while (!raw_spin_trylock(&shard->lock))
			cpu_relax();
	} else {
		raw_spin_lock(&shard->lock);
	}
	shard->irq_flags = irq_flags;
}

bool pa_trylock_shard(struct pa_shard *shard)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_inc(lock_depth);
	if (raw_spin_trylock(&shard->lock)) {
		shard->irq_flags = irq_flags;
		__release(&shard->lock);
		return true;
	}
	raw_cpu_dec(lock_depth);
	local_irq_restore(irq_flags);
	return false;
}

void pa_unlock_shard(struct pa_shard *shard) __releases(&shard->lock)
{
	unsigned long irq_flags = shard->irq_flags;

	/* Its preempt_enable() cannot reschedule with interrupts off. */
	preempt_disable();
	raw_spin_unlock(&shard->lock);
	raw_cpu_dec(lock_depth);
	local_irq_restore(irq_flags);
	preempt_enable();
}

/* Whether this interrupts a lock's holder or waiter, as an NMI or a tracer can. */
bool pa_lock_is_ours(void)
{
	return this_cpu_read(lock_depth);
}

/* Keeps a trace out of what this CPU does next. Interrupts are off. */
void pa_pretend_locked(int change)
{
	raw_cpu_add(lock_depth, change);
}
