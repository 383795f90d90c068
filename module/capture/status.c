// SPDX-License-Identifier: GPL-2.0-only
/* The header, what this kernel lets the module see, and what was lost. */
#include <linux/utsname.h>
#include <linux/uuid.h>

#include "capture/capture.h"
#include "compat/arch.h"
#include "compat/layout.h"
#include "compat/sample.h"
#include "compat/system.h"
#include "ledger/hooks.h"
#include "ledger/losses.h"
#include "ledger/selftest.h"
#include "walk/walk.h"

#define FORMAT 1

#define NEEDS_SYMBOLS "CONFIG_KALLSYMS_ALL"
#define NEEDS_BTF "CONFIG_DEBUG_INFO_BTF"

/* Both belong to the running capture. */
static long reported[PA_LOSSES];
static u64 loaded_ns;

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
		    "perf_event_alloc and _free_event not inlined");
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
static s64 unseen_events(void)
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
	row->load_id = pa_load_id();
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
	row->unseen_events = unseen_events();
	row->cpu_pmu_refs = PA_CPU_PMU_CONTEXT_REFS;

	add_features(capture, census);
	add_calibration(capture);
	pa_hooks_work();
	row->complete = add_losses(capture, report);
	row->repaired = !row->complete && !capture->began_damaged &&
			!pa_is_damaged();
}
