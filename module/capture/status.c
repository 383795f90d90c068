// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies what belongs to no one object: the global counts, the journal, the
 * stacks, the features, the losses and the header.
 */
#include <linux/pid_namespace.h>
#include <linux/utsname.h>
#include <linux/uuid.h>

#include "capture/counts.h"
#include "capture/names.h"
#include "capture/refusals.h"
#include "capture/status.h"
#include "compat/arch.h"
#include "compat/layout.h"
#include "compat/sample.h"
#include "compat/system.h"
#include "hooks/hooks.h"
#include "hooks/module_refs.h"
#include "hooks/selftest.h"
#include "ledger/churn.h"
#include "ledger/reserve.h"

#define FORMAT 1
#define NEEDS_SYMBOLS "CONFIG_KALLSYMS_ALL"
#define NEEDS_BTF "CONFIG_DEBUG_INFO_BTF"

static const void *count_address(int count)
{
	const struct static_key *keys = pa_symbols[PA_SYMBOL_SWEVENT_ENABLED];
	int software_id = count - PA_SYMBOL_SWEVENT_ENABLED;

	if (software_id < 0)
		return pa_symbols[count];
	if (!keys || software_id <= PERF_COUNT_SW_TASK_CLOCK)
		return NULL;
	return &keys[software_id].enabled;
}

static void add_counter(struct pa_capture *capture, int count)
{
	const void *address = count_address(count);
	const struct delayed_work *last_put = pa_symbols[PA_SYMBOL_SCHED_WORK];
	struct pa_counter_record *row;
	struct pa_updates before;

	if (!address)
		return;
	row = pa_row_add(capture->pool, PA_RECORD_COUNTER);
	if (count < PA_SYMBOL_SWEVENT_ENABLED)
		row->name = pa_symbol_name(count);
	else
		row->name = pa_textf(capture->pool, "%s[%d]",
				     pa_symbol_name(PA_SYMBOL_SWEVENT_ENABLED),
				     count - PA_SYMBOL_SWEVENT_ENABLED);
	before = pa_updates();
	/* The work clears its bit before it takes one off the count. */
	if (count == PA_SYMBOL_SCHED_COUNT && last_put)
		row->postponed = delayed_work_pending(last_put);
	/* A static key is negative while its first user turns it on. */
	row->value = pa_peek_int(address);
	row->events = pa_counted(count) - capture->abandoned[count];
	pa_set_margins(capture, row, before);
}

static void add_slots(struct pa_capture *capture, int cpu)
{
	struct pa_slots_record *row =
		pa_row_add(capture->pool, PA_RECORD_SLOTS);
	struct pa_slots_view view;

	pa_read_slots(cpu, &view);
	row->churn = pa_moved_in(capture, PA_CHURN_BREAKPOINTS);
	row->recent = pa_churn_recent(PA_CHURN_BREAKPOINTS);
	row->cpu = cpu;
	row->cpu_pinned = view.cpu_pinned;
	row->task_pinned = view.task_pinned;
}

void pa_capture_counters(struct pa_capture *capture)
{
	int i;

	for (i = 0; i < PA_COUNT_CGROUPS; i++)
		add_counter(capture, i);
	if (pa_knows_slots())
		for_each_possible_cpu(i)
			add_slots(capture, i);
}

static bool copy_after(u64 seq, u64 last, struct pa_operation_record *copy)
{
	const struct pa_operation_record *operation;

	pa_lock();
	operation = pa_journal_after(seq);
	if (operation)
		*copy = *operation;
	pa_unlock();
	return operation && copy->seq <= last;
}

void pa_capture_journal(struct pa_capture *capture)
{
	struct pa_operation_record operation = {}, *row;
	u16 id;

	pa_lock();
	capture->journal = pa_journal_totals();
	pa_unlock();
	while (pa_may_continue(capture->pool) &&
	       copy_after(operation.seq, capture->journal.seq, &operation)) {
		row = pa_row_add(capture->pool, PA_RECORD_OPERATION);
		*row = operation;
		row->age_ms = pa_age_ms(capture, row->time_ns);
	}

	pa_capture_refusals(capture);
	pa_for_each_stack(id, pa_event_stacks)
		pa_capture_stack(capture->pool, id,
				 pa_stack(pa_event_stacks, id));
}

/* Kept from one capture to the next, under capture_mutex. */
static long reported[PA_LOSSES];
static u64 loaded_ns;
static uuid_t load_id;

static void add_feature(struct pa_capture *capture, const char *name,
			bool available, const char *needs)
{
	struct pa_feature_record *row =
		pa_row_add(capture->pool, PA_RECORD_FEATURE);

	*row = (struct pa_feature_record){ name, available, needs };
}

static void add_features(struct pa_capture *capture, bool census)
{
	bool has_counters = true;
	int i;

	for (i = 0; i <= PA_SYMBOL_SWEVENT_ENABLED; i++)
		has_counters &= pa_symbols[i] || !pa_symbol_exists(i);

	add_feature(capture, "births", pa_hooks_have(PA_HOOKS_EVENTS),
		    "return probes on perf_event_alloc and _free_event");
	add_feature(capture, "census", census,
		    "the parameter census=1, and no tag-based KASAN");
	add_feature(capture, "journal", pa_hooks_have(PA_HOOKS_MAPPINGS),
		    "rb_alloc and rb_alloc_aux not inlined");
	add_feature(capture, "buffer_layout", pa_knows_buffers(),
		    NEEDS_BTF ", or the kernel's source in KDIR");
	add_feature(capture, "global_counters", has_counters, NEEDS_SYMBOLS);
	add_feature(capture, "breakpoint_slots", pa_knows_slots(),
		    "x86 with CONFIG_SMP, " NEEDS_BTF " and " NEEDS_SYMBOLS);
	add_feature(capture, "all_users", pa_symbols[PA_SYMBOL_UID_HASH],
		    NEEDS_SYMBOLS);
	add_feature(capture, "probe_targets",
		    pa_knows_probes() || !IS_ENABLED(CONFIG_PROBE_EVENTS),
		    NEEDS_BTF);
	add_feature(capture, "bpf_holders",
		    !IS_ENABLED(CONFIG_BPF_SYSCALL) ||
			    (pa_knows_links() &&
			     pa_symbols[PA_SYMBOL_BPF_MAPS]),
		    NEEDS_BTF " and " NEEDS_SYMBOLS);
	add_feature(capture, "task_references", pa_hooks_have(PA_HOOKS_OPENS),
		    "a probe on " PA_SYSCALL_NAME("perf_event_open"));
	add_feature(capture, "module_references",
		    IS_ENABLED(CONFIG_MODULE_UNLOAD) &&
			    IS_ENABLED(CONFIG_SYSFS) && pa_sample.pmu,
		    "CONFIG_MODULE_UNLOAD and CONFIG_SYSFS");
	add_feature(capture, "module_tracepoints", pa_module_refs_are_traced(),
		    "CONFIG_MODULE_UNLOAD and CONFIG_TRACEPOINTS");
}

/*
 * A loss stays pending until a snapshot that began after it has told of it.
 * Returns whether the ledger can be trusted.
 */
static bool add_losses(struct pa_capture *capture, bool report)
{
	struct pa_loss_record *row;
	bool complete = true;
	int loss;

	for (loss = 0; loss < PA_LOSSES; loss++) {
		row = pa_row_add(capture->pool, PA_RECORD_LOSS);
		row->name = pa_loss_name(loss);
		row->count = pa_loss_count(loss);
		row->pending = row->count != reported[loss];
		if (row->pending && loss < PA_LOSSES_THAT_DAMAGE)
			complete = false;
	}
	for (loss = 0; loss < PA_LOSSES && report && !capture->pool->error;
	     loss++)
		reported[loss] = loss < PA_LOSSES_THAT_DAMAGE ?
					 capture->losses_before[loss] :
					 pa_loss_count(loss);
	return complete;
}

static void add_calibration(struct pa_capture *capture)
{
	struct pa_calibration_record result;
	unsigned int i;

	for (i = 0; pa_selftest_result(i, &result); i++)
		memcpy(pa_row_add(capture->pool, PA_RECORD_CALIBRATION),
		       &result, sizeof(result));
}

/* Each attempt at an event takes an id, so the ids tell how many have gone. */
s64 pa_unseen_events(void)
{
	s64 gone = pa_sample.id - 1 - PA_BOOT_EVENTS -
		   READ_ONCE(pa_older_events);

	return pa_sample.id ? max(gone, 0LL) : PA_NONE;
}

void pa_capture_status(struct pa_capture *capture, bool census, bool report)
{
	struct pa_header_record *row =
		pa_row_add(capture->pool, PA_RECORD_HEADER);
	char boot_id[UUID_STRING_LEN + 2];

	row->format = FORMAT;
	row->version = PERFAUDIT_VERSION;
	if (pa_read_boot_id(boot_id, sizeof(boot_id)))
		row->boot_id = pa_text(capture->pool, boot_id);
	if (uuid_is_null(&load_id))
		uuid_gen(&load_id);
	row->load_id = pa_textf(capture->pool, "%pU", &load_id);
	row->kernel = init_utsname()->release;
	row->arch = init_utsname()->machine;
	row->page_size = PAGE_SIZE;
	row->time_ns = ktime_get_ns();
	loaded_ns = loaded_ns ?: row->time_ns;
	row->loaded_ns = loaded_ns;
	row->unix_time = ktime_get_real_seconds();
	row->cpus = num_online_cpus();
	row->mlock_kb = pa_mlock_kb();
	row->paranoid = pa_paranoid();
	row->allowance = pa_allowance();
	row->user_counter = __stringify(PA_USER_COUNTER);
	row->event_bytes = sizeof(struct perf_event);
	row->context_bytes = sizeof(struct perf_event_context);
	row->task_bytes = sizeof(struct task_struct);
	row->breakpoint_slots = PA_BREAKPOINT_SLOTS ?: PA_NONE;
	row->census = census;
	row->journal_seq = capture->journal.seq;
	row->refusals = capture->journal.refusals;
	row->unbalanced = capture->journal.unbalanced;
	row->objects = pa_ledger_size();
	row->max_objects = READ_ONCE(pa_max_objects);
	row->unseen_events = pa_unseen_events();
	row->cpu_pmu_refs = PA_CPU_PMU_CONTEXT_REFS;
	row->reserve = pa_reserve_size;
	row->sleepers = pa_sleepers;
	row->folded = capture->folds;
	if (task_active_pid_ns(current)->level)
		row->pid_ns = task_active_pid_ns(current)->ns.inum;
	row->max_sample_rate = pa_max_sample_rate();
	row->max_map_count = pa_max_map_count();
	row->max_ring_pages = PA_MAX_RING_PAGES;
	row->available_pages = si_mem_available();

	/* These steps come last, so that they add no churn to the others. */
	pa_capture_counts(capture);
	add_features(capture, census);
	add_calibration(capture);
	pa_hooks_work();
	row->complete = add_losses(capture, report);
	row->repaired = !row->complete && !capture->began_damaged &&
			!pa_is_damaged();
}
