// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's global counts and breakpoint slots. */
#include "capture/capture.h"
#include "compat/layout.h"
#include "ledger/churn.h"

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
	struct pa_counter_record *row;
	unsigned long flags;

	if (!address)
		return;
	row = pa_row_add(capture->pool, PA_RECORD_COUNTER);
	if (count < PA_SYMBOL_SWEVENT_ENABLED)
		row->name = pa_symbol_name(count);
	else
		row->name = pa_textf(capture->pool, "%s[%d]",
				     pa_symbol_name(PA_SYMBOL_SWEVENT_ENABLED),
				     count - PA_SYMBOL_SWEVENT_ENABLED);
	pa_lock(flags);
	/* A static key is negative while its first user turns it on. */
	row->value = pa_peek_int(address);
	row->events = pa_events_counted[count] - capture->abandoned[count];
	row->in_flight = pa_events_in_flight + capture->opens_asleep;
	pa_unlock(flags);
	if (count >= PA_SYMBOL_SWEVENT_ENABLED && row->value == -1 &&
	    row->in_flight)
		row->value = 0;
}

static void add_slots(struct pa_capture *capture, int cpu)
{
	struct pa_slots_record *row =
		pa_row_add(capture->pool, PA_RECORD_SLOTS);
	struct pa_slots_view view;
	unsigned long flags;

	pa_lock(flags);
	pa_read_slots(cpu, &view);
	row->churn = pa_churn_of(PA_CHURN_BREAKPOINTS) + pa_events_in_flight +
		     capture->opens_asleep;
	pa_unlock(flags);
	row->cpu = cpu;
	row->cpu_pinned = view.cpu_pinned;
	row->task_pinned = view.task_pinned;
}

void pa_capture_counters(struct pa_capture *capture)
{
	int i;

	for (i = 0; i < PA_COUNTS; i++)
		add_counter(capture, i);
	if (pa_knows_slots())
		for_each_possible_cpu(i)
			add_slots(capture, i);
}
