// SPDX-License-Identifier: GPL-2.0-only
/* Probes the drivers' del(), and lists the counters that events leave. */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/arch.h"
#include "compat/peek.h"
#include "compat/pmu.h"
#include "compat/sample.h"
#include "ledger/ledger.h"
#include "trace/uses.h"

#define MAX_PMUS 4096
#define USES_PER_CPU 32
#define UNCORE_USES 1024

struct del_probe {
	struct kprobe kprobe;
	struct list_head node;
	struct pa_uses *uses;
	const void *del;
	atomic_t departures;
};

void pa_copy_overflowed(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
}

/* An event that has a ring may owe its place to an AUX area, which no copy has. */
static bool may_be_copied(const struct pa_uses *uses,
			  const struct perf_event *event)
{
	const struct perf_event *root = event->parent ?: event;

	return root->id > uses->last_old_id &&
	       !(event->pmu->setup_aux && READ_ONCE(root->rb));
}

/* Where commit_txn() assigns the counters, del() also undoes an add() that got none. */
static bool was_on_a_counter(const struct perf_event *event)
{
	return event->hw.idx >= 0 && event->hw.idx < PA_MAX_COUNTERS &&
	       pa_time_passed_since_add(event);
}

static struct pa_use *use_of(struct del_probe *probe,
			     const struct perf_event *event)
{
	struct pa_uses *uses = probe->uses;
	int cpu = smp_processor_id(), index;
	struct pa_use *use;

	for (use = uses->latest[cpu]; use; use = use->next)
		if (use->pmu == event->pmu && use->counter == event->hw.idx &&
		    use->type == event->pmu->type)
			return use;
	index = atomic_fetch_add_unless(&uses->entered, 1, uses->room + 1);
	if (index >= uses->room)
		return NULL;
	use = &uses->all[index];
	use->pmu = event->pmu;
	use->departures = &probe->departures;
	use->type = event->pmu->type;
	use->cpu = cpu;
	use->counter = event->hw.idx;
	use->next = uses->latest[cpu];
	uses->latest[cpu] = use;
	return use;
}

/* Runs in the context switch, so it takes no lock. Probes do not nest. */
static int event_leaves(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct del_probe *probe =
		container_of(kprobe, struct del_probe, kprobe);
	const struct perf_event *event = pa_argument(regs, 0);
	struct pa_use *use;

	/* One PMU's del() may be a helper of another's. */
	if (event->pmu->del != probe->del ||
	    event->overflow_handler == pa_copy_overflowed)
		return 0;
	if (READ_ONCE(probe->uses->frozen)) {
		atomic_inc(&probe->departures);
		return 0;
	}
	if (!may_be_copied(probe->uses, event) || !was_on_a_counter(event))
		return 0;
	use = use_of(probe, event);
	if (use && !use->alone) {
		use->attr = event->attr;
		use->of_task = event->attach_state & PERF_ATTACH_TASK;
		use->alone = event->group_leader == event &&
			     !event->nr_siblings;
	}
	return 0;
}

/* A copy on a PMU that admits one user would make another's open fail. */
static bool needs_trials(const struct pmu *pmu)
{
	return pa_pmu_may_have_counters(pmu) && !pa_knows_counter_table(pmu) &&
	       !(pa_peek(pmu->capabilities) &
		 (PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE));
}

static bool add_probe(struct pa_uses *uses, void *del)
{
	struct del_probe *probe;

	/* A probe dies with its module, and the next may have the same address. */
	list_for_each_entry(probe, &uses->probes, node)
		if (probe->del == del && !kprobe_gone(&probe->kprobe))
			return true;
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return false;
	probe->uses = uses;
	probe->del = del;
	probe->kprobe.addr = del;
	probe->kprobe.pre_handler = event_leaves;
	if (register_kprobe(&probe->kprobe)) {
		kfree(probe);
		return false;
	}
	list_add(&probe->node, &uses->probes);
	return true;
}

static void probe_drivers(struct pa_uses *uses)
{
	const struct pmu **pmus =
		kvmalloc_array(MAX_PMUS, sizeof(*pmus), GFP_KERNEL);
	size_t i, count = pmus ? pa_list_pmus(pmus, MAX_PMUS) : 0;

	mutex_lock(&uses->mutex);
	uses->unprobed |= !count;
	for (i = 0; i < min_t(size_t, count, MAX_PMUS); i++)
		if (needs_trials(pmus[i]) &&
		    !add_probe(uses, pa_peek(pmus[i]->del)))
			uses->unprobed = true;
	mutex_unlock(&uses->mutex);
	kvfree(pmus);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	if (state == MODULE_STATE_LIVE)
		probe_drivers(container_of(block, struct pa_uses, notifier));
	return NOTIFY_DONE;
}

struct pa_uses *pa_uses_start(void)
{
	int room = UNCORE_USES + USES_PER_CPU * num_online_cpus();
	struct pa_uses *uses =
		kvzalloc(struct_size(uses, all, room), GFP_KERNEL);

	if (!uses)
		return NULL;
	uses->latest = kcalloc(nr_cpu_ids, sizeof(*uses->latest), GFP_KERNEL);
	if (!uses->latest) {
		kvfree(uses);
		return NULL;
	}
	mutex_init(&uses->mutex);
	INIT_LIST_HEAD(&uses->probes);
	uses->room = room;
	uses->last_old_id = pa_ledger_newest(PA_EVENT);
	uses->notifier.notifier_call = module_changed;
	register_module_notifier(&uses->notifier);
	probe_drivers(uses);
	return uses;
}

void pa_uses_freeze(struct pa_uses *uses)
{
	if (uses->frozen)
		return;
	WRITE_ONCE(uses->frozen, true);
	if (!atomic_read(&uses->entered))
		return;
	/* Waits for the handlers, which run without preemption. */
	synchronize_rcu();
	uses->count = min(atomic_read(&uses->entered), uses->room);
}

void pa_uses_stop(struct pa_uses *uses)
{
	struct del_probe *probe, *next;

	unregister_module_notifier(&uses->notifier);
	list_for_each_entry_safe(probe, next, &uses->probes, node) {
		unregister_kprobe(&probe->kprobe);
		kfree(probe);
	}
	kfree(uses->latest);
	kvfree(uses);
}
