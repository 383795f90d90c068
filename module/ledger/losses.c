// SPDX-License-Identifier: GPL-2.0-only
/* Counts losses and blind times. Hooks call this in any context, so it has no lock. */
#include "compat/probed.h"
#include "ledger/losses.h"

static const char *const names[PA_LOSSES] = {
	[PA_LOSS_PROBES_OFF] = "probes_off",
	[PA_LOSS_PROBES_MISSED] = "probes_missed",
	[PA_LOSS_ALLOCS_MISSED] = "births_missed",
	[PA_LOSS_TABLE_FULL] = "table_full",
	[PA_LOSS_NO_MEMORY] = "no_memory",
	[PA_LOSS_TASKS_SKIPPED] = "tasks_skipped",
	[PA_LOSS_STACKS_DROPPED] = "stacks_dropped",
};

static atomic_long_t counts[PA_LOSSES];
static long repaired;
static atomic_t blind_seq, blind_depth;

/* Only added to, at load. It ends with NULL. */
static const struct kretprobe *counted[PA_MAX_HOOKS + 1];

/* From now on, a miss of @probe is a loss. Its function runs only where it may sleep. */
void pa_count_misses(const struct kretprobe *probe)
{
	static unsigned int nr_counted;

	if (!WARN_ON(nr_counted == PA_MAX_HOOKS))
		WRITE_ONCE(counted[nr_counted++], probe);
}

void pa_lose(enum pa_loss loss)
{
	atomic_long_inc(&counts[loss]);
}

long pa_loss_count(enum pa_loss loss)
{
	long count = atomic_long_read(&counts[loss]);
	const struct kretprobe *probe;
	int i;

	if (loss != PA_LOSS_PROBES_MISSED)
		return count;
	for (i = 0; (probe = READ_ONCE(counted[i])); i++)
		count += pa_missed_calls(probe);
	return count;
}

const char *pa_loss_name(enum pa_loss loss)
{
	return names[loss];
}

/* Whether the ledger may be wrong, for a loss that no capture has repaired. */
bool pa_is_damaged(void)
{
	long sum = 0;
	int loss;

	for (loss = 0; loss < PA_LOSSES_THAT_DAMAGE; loss++)
		sum += pa_loss_count(loss);
	return sum != READ_ONCE(repaired);
}

/* @damage is the sum of the damaging losses before the repair began. */
void pa_repaired(long damage)
{
	WRITE_ONCE(repaired, damage);
}

/* Marks a blind time that is already over. */
void pa_blind_mark(void)
{
	atomic_inc(&blind_seq);
}

/* This and pa_blind_end() use the atomics that are full barriers. */
void pa_blind_begin(void)
{
	atomic_inc_return(&blind_depth);
}

void pa_blind_end(void)
{
	pa_blind_mark();
	atomic_dec_return(&blind_depth);
}

u32 pa_blind_seq(void)
{
	return atomic_read(&blind_seq);
}

/* Whether the hooks are blind now, or were since pa_blind_seq() returned @seq. */
bool pa_was_blind_since(u32 seq)
{
	return atomic_read_acquire(&blind_depth) || pa_is_damaged() ||
	       pa_blind_seq() != seq;
}
