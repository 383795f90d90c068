// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies the counts that perf keeps in CPUs, PMUs and trace events, each beside
 * the number of events that take part in it. One that is 0, with no such event,
 * gets no record.
 */
#include <linux/sched/stat.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "capture/counts.h"
#include "capture/names.h"
#include "capture/uprobes.h"
#include "compat/counts.h"
#include "compat/layout.h"
#include "compat/sample.h"
#include "ledger/churn.h"

#define MAX_TRACE_EVENTS 1000000

/* Adds capture->event. Its pointers serve as keys, so it need not be installed. */
void pa_tally_event(struct pa_capture *capture)
{
	const struct perf_event *event = &capture->event;
	const struct trace_event_call *call = pa_event_trace_call(event);
	struct pa_tallies *tallies = &capture->tallies;

	pa_tally_add(capture->pool, event->pmu);
	if (event->pmu && !(event->attach_state & PERF_ATTACH_TASK))
		pa_tally_add(capture->pool, &event->pmu->exclusive_cnt);
	if (call && pa_tally_add(capture->pool, call) == 1)
		tallies->trace_events++;
	tallies->global_task_data +=
		!!(event->attach_state & PERF_ATTACH_GLOBAL_DATA);
	tallies->guests += pa_event_counts_guest(event);
	if (!event->ctx || (event->event_caps & PERF_EV_CAP_SOFTWARE))
		return;
	tallies->hardware++;
	pa_tally_add(capture->pool,
		     (void *)(__force unsigned long)
			     pa_pmu_per_cpu(pa_scheduling_pmu(event)));
}

/* The most events that can have come or gone since they were tallied. */
static s64 events_moved(const struct pa_capture *capture)
{
	s64 moved = pa_updates_now() + capture->opens_asleep;
	int slot;

	for (slot = 0; slot < BIT(pa_churn_bits); slot++)
		moved += pa_churn_in(slot);
	return moved;
}

/* The margin of a count that was read just now, and that @churn stands for. */
s64 pa_moved_in(const struct pa_capture *capture, const void *churn)
{
	s64 moved = pa_updates_now() + capture->opens_asleep;

	return moved + pa_churn_of(churn);
}

/* For a count and a total of the hooks, which were both read since @before. */
void pa_set_margins(const struct pa_capture *capture,
		    struct pa_counter_record *row, struct pa_updates before)
{
	struct pa_updates now = pa_updates();

	row->in_flight = now.begun - before.ended + capture->opens_asleep;
	row->recent = now.begun - before.begun + now.ended - before.ended;
}

/* For a count of trace events and a tally of this capture. */
static void set_trace_margins(const struct pa_capture *capture,
			      struct pa_counter_record *row)
{
	row->in_flight = pa_moved_in(capture, PA_CHURN_TRACE_EVENTS);
	row->recent = pa_churn_recent(PA_CHURN_TRACE_EVENTS);
}

/* Unless the caller sets the row's margin, it gets that of events_moved(). */
static struct pa_counter_record *add_count(struct pa_capture *capture,
					   const char *family, const char *name,
					   const char *index, s64 value,
					   s64 events)
{
	struct pa_counter_record *row;

	if (!value && !events)
		return &capture->pool->spare.counter;
	row = pa_row_add(capture->pool, PA_RECORD_COUNTER);
	row->family = family;
	row->name = index ? pa_textf(capture->pool, "%s[%s]", name, index) :
			    name;
	row->value = value;
	row->events = events;
	return row;
}

static struct pa_counter_record *add_variable(struct pa_capture *capture,
					      const char *family,
					      enum pa_symbol symbol, s64 events)
{
	if (!pa_symbols[symbol])
		return &capture->pool->spare.counter;
	return add_count(capture, family, pa_symbol_name(symbol), NULL,
			 pa_peek_int(pa_symbols[symbol]), events);
}

static void add_trace_event(struct pa_capture *capture,
			    const struct trace_event_call *live,
			    const struct trace_event_call *call)
{
	const atomic_t *refs = pa_trace_call_refs(call);
	long events = pa_tally(capture->pool, live);
	const char *name = call->name;

	if (!call->perf_refcount && !events && !(refs && atomic_read(refs)))
		return;
	if (call->flags & TRACE_EVENT_FL_TRACEPOINT)
		name = pa_peek(call->tp->name);
	name = pa_textf(capture->pool, "%s:%s",
			pa_text_at(capture->pool, pa_peek(call->class->system)),
			pa_text_at(capture->pool, name));
	set_trace_margins(capture,
			  add_count(capture, "trace", "perf_refcount", name,
				    call->perf_refcount, events));
	if (refs)
		set_trace_margins(capture,
				  add_count(capture, "dynamic", "refcnt", name,
					    atomic_read(refs), events));
}

/* The list is read without its lock, so the walk ends where it is changing. */
static void add_trace_events(struct pa_capture *capture)
{
	const struct list_head *head = pa_symbols[PA_SYMBOL_TRACE_EVENTS];
	const struct list_head *previous = head, *node = pa_peek(head->next);
	const struct trace_event_call *live;
	struct pa_counter_record *total;
	struct trace_event_call call;
	int i;

	total = add_variable(capture, "trace", PA_SYMBOL_TRACE_EVENTS_USED,
			     capture->tallies.trace_events);
	set_trace_margins(capture, total);
	for (i = 0; node != head && i < MAX_TRACE_EVENTS; i++) {
		live = list_entry(node, struct trace_event_call, list);
		if (!pa_copy(&call, live) || call.list.prev != previous ||
		    (i % 256 == 0 && !pa_may_continue(capture->pool)))
			break;
		add_trace_event(capture, live, &call);
		if (call.flags & TRACE_EVENT_FL_UPROBE)
			pa_capture_definition(capture, live);
		previous = node;
		node = call.list.next;
	}
}

struct guard {
	const int *words;
	int nr_words;
	bool preemptible; /* a task may keep it while another one runs */
	bool maybe_held; /* and one such task is off its CPU */
	/* Sums over the CPUs. Of those taken, so many may be in use. */
	int taken, unsure;
};

static int guard_taken(const struct guard *guard)
{
	int i, taken = 0;

	for (i = 0; i < guard->nr_words; i++)
		taken += !!pa_peek(guard->words[i]);
	return taken;
}

/* Neither user space, nor an idle CPU, nor the capture is inside a handler. */
static bool has_no_user_here(const struct guard *guard)
{
	struct pt_regs *interrupted = get_irq_regs();

	if (guard->maybe_held ||
	    (guard->preemptible && !is_idle_task(current) &&
	     !single_task_running()))
		return false;
	return in_task() || (interrupted && user_mode(interrupted)) ||
	       (is_idle_task(current) && !softirq_count());
}

static void read_guard_here(void *data)
{
	struct guard *guard = data;
	int taken = guard_taken(guard);

	guard->taken += taken;
	if (!has_no_user_here(guard))
		guard->unsure += taken;
}

/*
 * A CPU holds a guard only for a moment, but a busy one is often in such a
 * moment. So if it looks taken, the CPU itself is asked.
 */
static void read_guard(struct guard *guard, int cpu, const int *words)
{
	guard->words = words;
	if (words && guard_taken(guard))
		smp_call_function_single(cpu, read_guard_here, guard, true);
}

static void add_guard(struct pa_capture *capture, const char *name,
		      const char *index, const struct guard *guard)
{
	add_count(capture, "guard", name, index, guard->taken, 0)->in_flight =
		guard->unsure;
}

static void add_recursion(struct pa_capture *capture, const char *name,
			  const int *(*words_of)(int cpu), struct guard guard)
{
	int cpu;

	for_each_online_cpu(cpu)
		read_guard(&guard, cpu, words_of(cpu));
	add_guard(capture, name, NULL, &guard);
}

static void add_recursions(struct pa_capture *capture)
{
	const struct guard levels = { .nr_words = PA_RECURSION_WORDS };
	const struct guard bpf = { .nr_words = 1,
				   .preemptible = true,
				   .maybe_held = capture->preempted_in_bpf };

	add_recursion(capture, "swevent_htable.recursion",
		      pa_software_recursion, levels);
	add_recursion(capture, "callchain_recursion", pa_callchain_recursion,
		      levels);
	add_recursion(capture, "bpf_prog_active", pa_bpf_recursion, bpf);
}

/*
 * CPU events count down, and never live beside task events, which count up. With
 * no event, either kind may have been left in the count.
 */
static int exclusive_users(struct pa_capture *capture, const struct pmu *pmu)
{
	int count = pa_peek_int(&pmu->exclusive_cnt);

	if (!pa_tally(capture->pool, pmu))
		return abs(count);
	return pa_tally(capture->pool, &pmu->exclusive_cnt) ? -count : count;
}

static void add_pmu(struct pa_capture *capture, const struct pmu *pmu)
{
	const void *per_cpu =
		(void *)(__force unsigned long)pa_pmu_per_cpu(pmu);
	long events = pa_tally(capture->pool, per_cpu);
	const char *name = pa_pmu_name(capture, pmu);
	struct guard disabled = { .nr_words = 1 };
	int cpu, active = 0, callbacks = 0;
	const struct pa_cpu_pmu *data;

	if (!per_cpu)
		return;
	if (pa_peek(pmu->capabilities) & PERF_PMU_CAP_EXCLUSIVE)
		add_count(capture, "exclusive", "exclusive_cnt", name,
			  exclusive_users(capture, pmu),
			  pa_tally(capture->pool, pmu));
	for_each_online_cpu(cpu)
		read_guard(&disabled, cpu, pa_pmu_disable_count(pmu, cpu));
	add_guard(capture, "pmu_disable_count", name, &disabled);

	/* Per-CPU data that several PMUs share is listed under the first PMU. */
	if (pa_recall(capture->pool, PA_MEMO_PMU, per_cpu))
		return;
	pa_note(capture->pool, PA_MEMO_PMU, per_cpu, name);
	for_each_possible_cpu(cpu) {
		data = pa_pmu_on_cpu(pmu, cpu);
		active += pa_peek(data->active_oncpu);
		callbacks += pa_peek(data->sched_cb_usage);
	}
	if (active)
		add_count(capture, "scheduled", "active_oncpu", name, active,
			  events);
	if (callbacks)
		add_count(capture, "callbacks", "sched_cb_usage", name,
			  callbacks, events);
}

static s64 sum_over_cpus(const int *(*count_of)(int cpu))
{
	s64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += pa_peek_int(count_of(cpu));
	return sum;
}

/* All CPUs count the same events, so the one that is furthest off stands for all. */
static void add_software_hash(struct pa_capture *capture)
{
	struct pa_counter_record *row =
		pa_row_add(capture->pool, PA_RECORD_COUNTER);
	struct pa_updates before = pa_updates();
	int cpu, count;
	s64 value;

	row->family = "hash";
	row->name = "hlist_refcount";
	row->events = 0;
	for (count = PA_SYMBOL_SWEVENT_ENABLED; count < PA_COUNT_CGROUPS;
	     count++)
		row->events += pa_counted(count) - capture->abandoned[count];
	row->value = row->events;
	for_each_possible_cpu(cpu) {
		value = pa_peek_int(pa_software_hash_users(cpu));
		if (abs(value - row->events) > abs(row->value - row->events))
			row->value = value;
	}
	pa_set_margins(capture, row, before);
}

static void add_breakpoint_histogram(struct pa_capture *capture)
{
	struct pa_counter_record *row;
	struct pa_slots_view view;
	int cpu, slots = 0;

	for_each_possible_cpu(cpu) {
		pa_read_slots(cpu, &view);
		slots += view.cpu_pinned;
	}
	row = add_count(capture, "histogram", "cpu_pinned", NULL,
			pa_breakpoints_in(pa_symbols[PA_SYMBOL_CPU_BREAKPOINTS]),
			slots);
	row->in_flight = pa_moved_in(capture, PA_CHURN_BREAKPOINTS);
}

static void add_cgroup_events(struct pa_capture *capture)
{
	struct pa_updates before = pa_updates();
	s64 value = sum_over_cpus(pa_cgroup_events);
	s64 events = pa_counted(PA_COUNT_CGROUPS) -
		     capture->abandoned[PA_COUNT_CGROUPS];
	struct pa_counter_record *row = add_count(capture, NULL,
						  "perf_cgroup_events", NULL,
						  value, events);

	pa_set_margins(capture, row, before);
}

static void add_cpu_counts(struct pa_capture *capture)
{
	s64 count;

	if (pa_software_hash_users(0))
		add_software_hash(capture);
	if (pa_knows_slots() && pa_symbols[PA_SYMBOL_CPU_BREAKPOINTS])
		add_breakpoint_histogram(capture);
	add_recursions(capture);
	count = sum_over_cpus(pa_sched_callbacks);
	if (count)
		add_count(capture, "callbacks", "perf_sched_cb_usages", NULL,
			  count, capture->tallies.hardware);
	if (pa_cgroup_events(0))
		add_cgroup_events(capture);
}

static const struct {
	const char *family, *name;
} excess_names[PA_EXCESS_KINDS] = {
	[PA_EXCESS_EVENTS] = { "freed", "context.nr_events" },
	[PA_EXCESS_STAT] = { "freed", "context.nr_stat" },
	[PA_EXCESS_USER] = { "freed", "context.nr_user" },
	[PA_EXCESS_ACTIVE] = { "freed", "context.nr_active" },
	[PA_EXCESS_FREQ] = { "freed", "context.nr_freq" },
	[PA_EXCESS_NO_SWITCH_FAST] = { "freed", "context.nr_no_switch_fast" },
	[PA_EXCESS_PINS] = { "freed", "context.pin_count" },
	[PA_EXCESS_PMU_CONTEXTS] = { "freed", "context.pmu_ctx_list" },
	[PA_EXCESS_PMU_EVENTS] = { "freed", "pmu_context.nr_events" },
	[PA_EXCESS_PMU_FREQ] = { "freed", "pmu_context.nr_freq" },
	[PA_EXCESS_RECURSION] = { "guard", "perf_recursion[at close]" },
	[PA_EXCESS_SIBLINGS] = { "members", "leader.nr_siblings" },
	[PA_EXCESS_SIBLING_LIST] = { "linked", "sibling_list" },
	[PA_EXCESS_AUX_MAPPINGS] = { "unmapped", "buffer.aux_mmap_count" },
};

static void add_excess(struct pa_capture *capture, const char *family,
		       const char *name, const struct pa_excess *left)
{
	struct pa_counter_record *row =
		add_count(capture, family, name, NULL, left->sum, 0);

	row->in_flight = 0;
	if (!left->actor.pid)
		return;
	row->pid = left->actor.pid;
	memcpy(row->comm, left->actor.comm, TASK_COMM_LEN);
}

static void add_all_excess(struct pa_capture *capture)
{
	struct pa_excess left;
	int kind;

	for (kind = 0; kind < PA_EXCESS_KINDS; kind++) {
		pa_lock();
		left = pa_excess[kind];
		pa_unlock();
		add_excess(capture, excess_names[kind].family,
			   excess_names[kind].name, &left);
	}
	add_excess(capture, "guard", "perf_recursion[asleep]",
		   &capture->stuck_tasks);
}

/* After the events, which are tallied, and the contexts, which add to the excess. */
void pa_capture_counts(struct pa_capture *capture)
{
	size_t i, first = capture->pool->rows[PA_RECORD_COUNTER].count;
	const struct pmu **pmus = (const struct pmu **)capture->scratch;
	struct pa_counter_record *row;
	size_t nr_pmus;
	s64 moved;

	add_trace_events(capture);
	add_cpu_counts(capture);
	add_variable(capture, NULL, PA_SYMBOL_GLOBAL_TASK_DATA,
		     capture->tallies.global_task_data);
	add_variable(capture, NULL, PA_SYMBOL_GUEST_EVENTS,
		     capture->tallies.guests);
	nr_pmus = min(pa_list_pmus(pmus, PA_PMUS_PER_PAGE), PA_PMUS_PER_PAGE);
	for (i = 0; i < nr_pmus && pa_may_continue(capture->pool); i++)
		add_pmu(capture, pmus[i]);
	add_all_excess(capture);

	moved = events_moved(capture);
	for (i = first; (row = pa_row(capture->pool, PA_RECORD_COUNTER, i));
	     i++)
		if (row->in_flight == PA_NONE)
			row->in_flight = moved;
}
