// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "capture/capture.h"
#include "compat/system.h"
#include "ledger/borrowed.h"
#include "ledger/buffers.h"
#include "ledger/churn.h"
#include "ledger/hooks.h"
#include "ledger/losses.h"
#include "ledger/users.h"
#include "walk/walk.h"

#define PATIENCE_MS 1000

static bool want_census = true;
module_param_named(census, want_census, bool, 0644);
MODULE_PARM_DESC(census,
		 "Search memory for older events at the first read and after a loss");

/* Outermost. Guards the ledger's pass, the churn baseline and what follows. */
static DEFINE_MUTEX(capture_mutex);
static bool census_is_current;

/* Copies the next entry of the pass. The copy's pointers are for peeking. */
bool pa_next_entry(struct pa_capture *capture, struct pa_entry *copy)
{
	const struct pa_entry *entry;
	unsigned long flags;

	if (!pa_breathe(capture->pool))
		return false;
	pa_lock(flags);
	entry = pa_ledger_next();
	if (entry)
		*copy = *entry;
	pa_unlock(flags);
	return entry;
}

/* Removes the entry that @copy was made of, unless it has been renewed since. */
void pa_drop_entry(const struct pa_entry *copy)
{
	struct pa_entry *entry;
	unsigned long flags;

	pa_lock(flags);
	entry = pa_ledger_find(copy->kind, copy->address);
	if (entry && entry->id == copy->id && entry->born_ns == copy->born_ns)
		pa_ledger_remove(entry);
	pa_unlock(flags);
}

static void apply_to_all(struct pa_capture *capture, enum pa_kind kind,
			 void (*action)(struct pa_entry *entry))
{
	struct pa_entry *entry;
	unsigned long flags;

	pa_ledger_rewind(kind);
	do {
		pa_lock(flags);
		entry = pa_ledger_next();
		if (entry)
			action(entry);
		pa_unlock(flags);
	} while (entry && pa_breathe(capture->pool));
}

/* Drops what a loss may have falsified. The walks then add what is missing. */
static void drop_doubtful(struct pa_capture *capture)
{
	unsigned long flags;

	census_is_current = false;
	apply_to_all(capture, PA_EVENT, pa_event_purge);
	apply_to_all(capture, PA_BUFFER, pa_buffer_purge);
	pa_lock(flags);
	pa_borrowed_forget();
	pa_doubt();
	pa_unlock(flags);
}

static void forget_reached(struct pa_entry *entry)
{
	entry->reached = false;
}

static void run(struct pa_capture *capture, enum pa_purpose purpose)
{
	bool hooks_work = pa_hooks_work();
	long damage = 0;
	int loss;

	for (loss = 0; loss < PA_LOSSES_THAT_DAMAGE; loss++) {
		capture->losses_before[loss] = pa_loss_count(loss);
		damage += capture->losses_before[loss];
	}
	/* Here, since the last capture may have broken off anywhere. */
	apply_to_all(capture, PA_CONTEXT, forget_reached);
	apply_to_all(capture, PA_BUFFER, forget_reached);
	capture->began_damaged = pa_is_damaged();
	if (capture->began_damaged)
		drop_doubtful(capture);
	if (!census_is_current && purpose != PA_FOR_LOADING &&
	    READ_ONCE(want_census))
		census_is_current = pa_walk_census(capture);
	pa_settings_refresh();
	pa_modules_find();

	pa_churn_restart();
	pa_walk_tasks(capture);
	pa_walk_bpf(capture);
	pa_walk_contexts(capture);
	pa_walk_children(capture);

	capture->now_ns = ktime_get_ns();
	pa_capture_events(capture);
	pa_capture_event_churn(capture);
	pa_capture_counters(capture);
	pa_capture_contexts(capture);
	pa_capture_buffers(capture);
	pa_capture_users(capture);
	pa_capture_address_spaces(capture);
	pa_capture_borrowed(capture);
	pa_capture_journal(capture);

	if (hooks_work && !capture->pool->error)
		pa_repaired(damage);
	pa_capture_status(capture, census_is_current,
			  purpose == PA_FOR_SNAPSHOT);
}

/* Returns the records, for pa_pool_free(), or an error pointer. */
struct pa_pool *pa_capture(enum pa_purpose purpose)
{
	struct pa_capture *capture;
	struct pa_pool *pool;
	int error = -ENOMEM;

	capture = kvzalloc(sizeof(*capture), GFP_KERNEL | __GFP_NOWARN);
	pool = pa_pool_create();
	if (!capture || !pool)
		goto out;
	error = mutex_lock_killable(&capture_mutex);
	if (error)
		goto out;
	capture->pool = pool;
	capture->patience_ms = PATIENCE_MS;
	run(capture, purpose);
	mutex_unlock(&capture_mutex);
	error = pool->error;
out:
	kvfree(capture);
	if (error && pool)
		pa_pool_free(pool);
	return error ? ERR_PTR(error) : pool;
}
