// SPDX-License-Identifier: GPL-2.0-only
/* Copies the PMUs, and what each event shows of its driver's conduct. */
#include "capture/drivers.h"
#include "compat/pmu.h"
#include "ledger/pmus.h"

static const char *text_or_none(struct pa_capture *capture, const char *text)
{
	return *text ? pa_text(capture->pool, text) : NULL;
}

static void describe_hardware(struct pa_capture *capture, const struct pmu *pmu,
			      struct pa_pmu_record *row)
{
	struct pa_pmu_view view;
	char cpus[256];

	pa_read_pmu(pmu, &view);
	row->counters = view.counters;
	if (pa_pmu_cpu_list(&view, cpus, sizeof(cpus)))
		row->cpus = pa_text(capture->pool, cpus);
}

struct table_reading {
	const struct pmu *pmu;
	u64 lost;
};

static void read_table_here(void *data)
{
	struct table_reading *reading = data;

	reading->lost = pa_lost_counters(reading->pmu, smp_processor_id());
}

/* A CPU is interrupted only if its table looks wrong, as it does in mid-change. */
static void add_lost_counters(struct pa_capture *capture, const struct pmu *pmu,
			      const char *name)
{
	struct table_reading reading = { pmu };
	struct pa_lost_counters_record *row;
	int cpu;

	for_each_possible_cpu(cpu) {
		reading.lost = pa_lost_counters(pmu, cpu);
		/* An offline CPU's table is at rest. */
		if (reading.lost)
			smp_call_function_single(cpu, read_table_here, &reading,
						 true);
		if (!reading.lost)
			continue;
		row = pa_row_add(capture->pool, PA_RECORD_LOST_COUNTERS);
		row->pmu = name;
		row->cpu = cpu;
		row->mask = reading.lost;
	}
}

/* Call before the events are copied: this fills the memo for them. */
void pa_capture_pmus(struct pa_capture *capture)
{
	const struct pa_unload *unload;
	struct pa_unload_record *gone;
	const struct pa_pmu *known;
	struct pa_pmu_record *row;

	mutex_lock(&pa_pmus_mutex);
	list_for_each_entry(known, &pa_pmus, node) {
		if (!*known->name || !pa_pmu_is_registered(known->address))
			continue;
		row = pa_row_add(capture->pool, PA_RECORD_PMU);
		row->name = pa_text(capture->pool, known->name);
		row->type = known->type;
		row->module = text_or_none(capture, known->module);
		row->init = text_or_none(capture, known->init);
		describe_hardware(capture, known->address, row);
		if (pa_knows_counter_table(known->address))
			add_lost_counters(capture, known->address, row->name);
		if (row->module && !known->owned)
			pa_note(capture->pool, PA_MEMO_UNOWNED, known->address,
				row->module);
	}
	list_for_each_entry(unload, &pa_unloads, node) {
		gone = pa_row_add(capture->pool, PA_RECORD_UNLOAD);
		gone->module = pa_text(capture->pool, unload->module);
		gone->last_event = unload->last_event;
		gone->pmu = text_or_none(capture, unload->pmu);
	}
	mutex_unlock(&pa_pmus_mutex);
}

/* Types are reused, so this gives the latest PMU that had it. */
static const char *name_type(struct pa_capture *capture, int type,
			     const char **module)
{
	const struct pa_pmu *known;
	const char *name = NULL;

	mutex_lock(&pa_pmus_mutex);
	list_for_each_entry(known, &pa_pmus, node) {
		if (known->type != type)
			continue;
		name = text_or_none(capture, known->name);
		*module = text_or_none(capture, known->module);
		break;
	}
	mutex_unlock(&pa_pmus_mutex);
	return name;
}

const char *pa_pmu_of_type(struct pa_capture *capture, int type)
{
	const char *module;

	return name_type(capture, type, &module);
}

/* A buffer keeps nothing else of the PMU that set up its AUX area. */
const char *pa_pmu_of_aux(struct pa_capture *capture, const void *free_aux)
{
	const struct pa_pmu *known;
	const char *name = NULL;

	mutex_lock(&pa_pmus_mutex);
	list_for_each_entry(known, &pa_pmus, node)
		if (!name && free_aux && known->free_aux == free_aux)
			name = text_or_none(capture, known->name);
	mutex_unlock(&pa_pmus_mutex);
	return name;
}

/* What the event's own PMU says of itself may be anything by now. */
static void describe_lost_pmu(struct pa_capture *capture,
			      struct pa_event_record *row)
{
	const struct pa_pmu *known;

	row->pmu_gone = true;
	mutex_lock(&pa_pmus_mutex);
	known = pa_pmu_recall(capture->event.pmu);
	if (known) {
		row->pmu = pa_text(capture->pool, known->name);
		row->module = NULL;
		*(known->owned ? &row->module : &row->driver) =
			text_or_none(capture, known->module);
	} else if (!pa_peek(capture->event.pmu->name)) {
		row->pmu = "unknown";
	}
	mutex_unlock(&pa_pmus_mutex);
	row->kind = pa_textf(capture->pool, "%s/%s", row->pmu, row->config);
}

/* Whether events have come that are too young for this capture. */
static bool saw_late_alloc(const struct pa_capture *capture)
{
	const struct list_head *events;
	struct pa_shard *shard;
	u64 latest = 0;

	pa_for_each_shard_of(shard, PA_EVENT) {
		events = &shard->entries[PA_EVENT];
		pa_lock_shard(shard);
		if (!list_empty(events))
			latest = max(latest,
				     list_last_entry(events, struct pa_entry,
						     order)
					     ->created_ns);
		pa_unlock_shard(shard);
	}
	return latest + 2 * TICK_NSEC >= capture->now_ns;
}

static void add_helper(struct pa_capture *capture, const struct pa_entry *entry)
{
	struct pa_helper_record *row =
		pa_row_add(capture->pool, PA_RECORD_HELPER);

	row->event = entry->id;
	if (entry->event.maker)
		row->maker = entry->event.maker;
	row->pmu = name_type(capture, entry->event.maker_type, &row->module);
	row->churn = pa_updates_now();
	row->churn += saw_late_alloc(capture);
}

static void describe_place(const struct perf_event *event,
			   struct pa_event_record *row)
{
	if (event->state != PERF_EVENT_STATE_ACTIVE || event->oncpu < 0)
		return;
	row->oncpu = event->oncpu;
	if (pa_pmu_may_have_counters(event->pmu) && event->hw.idx >= 0)
		row->counter = event->hw.idx;
}

/* At any time of this capture. */
static bool was_registered(struct pa_pool *pool, const struct pmu *pmu)
{
	if (pa_recall(pool, PA_MEMO_REGISTERED, pmu))
		return true;
	if (!pa_pmu_is_registered(pmu))
		return false;
	pa_note(pool, PA_MEMO_REGISTERED, pmu, pmu);
	return true;
}

/* For the installed event in capture->event, once its @row is otherwise whole. */
void pa_capture_driver_facts(struct pa_capture *capture,
			     const struct pa_entry *entry,
			     struct pa_event_record *row)
{
	const struct perf_event *event = &capture->event;

	if (entry->event.helper == PA_HELPER_CLAIMED)
		add_helper(capture, entry);
	if (!event->pmu)
		return;
	describe_place(event, row);
	row->driver = pa_recall(capture->pool, PA_MEMO_UNOWNED, event->pmu);
	/* A kernel that lists a PMU's events is about to revoke them. */
	if (!PA_PMU_LISTS_EVENTS && !was_registered(capture->pool, event->pmu))
		describe_lost_pmu(capture, row);
}
