// SPDX-License-Identifier: GPL-2.0-only
/* Who has the PMUs' counters and the breakpoint slots. */
#include <stdlib.h>

#include "commands/commands.h"
#include "views/events.h"

#define MAX_CPUS 8192

static const struct syntax syntax = {
	.usage =
		"perfaudit slots [OPTION...]\n"
		"Show the events of each PMU and CPU with their holders, those that get no\n"
		"counter, and the breakpoint slots of each thread and CPU.",
	.examples =
		"  perfaudit slots\n"
		"  perfaudit slots --pid 812    # ENOSPC from a watchpoint\n"
		"  perfaudit slots --pmu cpu    # <not counted>\n",
	.options = OPTION(PID) | OPTION(PMU),
	.rows = 6,
	.features = "",
};

static const struct column slot_columns[] = {
	{ "TARGET", COLUMN_TEXT },   { "TARGET_TID", COLUMN_NUMBER },
	{ "CPU", COLUMN_NUMBER },    { "FREE", COLUMN_NUMBER },
	{ "SLOTS", COLUMN_NUMBER },  { "DISABLED", COLUMN_NUMBER },
	{ "HOLDER", COLUMN_TEXT },   { "PID", COLUMN_NUMBER },
	{ "NS_PID", COLUMN_NUMBER }, { "CGROUP", COLUMN_TEXT },
};

/*
 * A CPU must have room for its own breakpoints and for those of any one thread
 * that may run on it. The counts are slots in use.
 */
struct occupancy {
	int64_t wide[MAX_CPUS], most_wide; /* by CPU-wide breakpoints */
	int64_t thread[MAX_CPUS],
		most_roaming; /* by the thread that has most */
};

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static bool is_breakpoint(const struct view *view, const struct event *event)
{
	return !compare_text(event->pmu, "breakpoint") &&
	       (!known(event->cpu) ||
		(event->cpu >= 0 && event->cpu < MAX_CPUS));
}

/*
 * Notes the thread whose groups start at *@at, and moves past them. Returns the
 * slots in use on the fullest CPU when it runs there.
 */
static int64_t take_thread(struct occupancy *use, const struct group **at,
			   const struct group *end)
{
	int tid = (*at)->members->event->target_tid, cpu = ABSENT;
	int64_t roaming = 0, bound = 0, fullest = use->most_wide;

	/* Groups are sorted by CPU, and those for any CPU come first. */
	for (; *at < end && (*at)->members->event->target_tid == tid; ++*at) {
		if ((*at)->members->event->cpu != cpu)
			bound = 0;
		cpu = (*at)->members->event->cpu;
		if (!known(cpu)) {
			roaming += (int64_t)(*at)->count;
			continue;
		}
		bound += (int64_t)(*at)->count;
		fullest = larger(fullest, bound + use->wide[cpu]);
		use->thread[cpu] = larger(use->thread[cpu], roaming + bound);
	}
	use->most_roaming = larger(use->most_roaming, roaming);
	return roaming + fullest;
}

/* Fills @used with the slots in use where each group's next one would go. */
static void count_slots(const struct events *all, int64_t *used)
{
	const struct group *first = all->groups.at, *at = first;
	const struct group *end = first + all->groups.count;
	struct occupancy *use = xcalloc(1, sizeof(*use));

	for (; at < end && !known(at->members->event->target_tid); at++) {
		int64_t *wide = &use->wide[or_zero(at->members->event->cpu)];

		*wide += (int64_t)at->count;
		use->most_wide = larger(use->most_wide, *wide);
	}
	for (const struct group *group = at; at < end;) {
		int64_t taken = take_thread(use, &at, end);

		while (group < at)
			used[group++ - first] = taken;
	}
	for (at = first; at < end && !known(at->members->event->target_tid);
	     at++) {
		int64_t cpu = or_zero(at->members->event->cpu);

		used[at - first] = use->wide[cpu] +
				   larger(use->thread[cpu], use->most_roaming);
	}
	free(use);
}

static void add_slots(struct sheet *sheet, const struct table *events,
		      const struct group *group, int64_t free_slots)
{
	struct cell row[ARRAY_SIZE(slot_columns)];

	for (size_t i = 0; i < ARRAY_SIZE(row); i++) {
		const char *name = slot_columns[i].name;

		if (!compare_text(name, "FREE"))
			row[i] = NUMBER(free_slots);
		else if (!compare_text(name, "SLOTS"))
			row[i] = NUMBER((int64_t)group->count);
		else if (!compare_text(name, "TARGET"))
			row[i] = TEXT(describe_target(group->members->event));
		else
			row[i] = events->cell(events, group,
					      table_column(events, name));
	}
	sheet_add(sheet, row);
}

static bool is_chosen(const struct selection *selection,
		      const struct view *view, const struct event *event)
{
	/* Those of a whole CPU take room from every thread. */
	return selection_has(selection, event) ||
	       (!view->option[OPT_PMU] && !known(event->target_tid));
}

static void say_breakpoints(const struct view *view)
{
	struct sheet sheet =
		SHEET("breakpoints", slot_columns,
		      "TARGET,CPU,FREE,SLOTS,DISABLED,HOLDER,PID,NS_PID");
	struct view everything = { .snap = view->snap };
	struct selection *selection = selection_new(view);
	int64_t limit = view->snap->header.breakpoint_slots, *used;
	struct events all;

	events_init(&all, NULL, NULL);
	events_select(&all, &everything, is_breakpoint);
	events_group(&all, BY_TARGET);
	used = xcalloc(all.groups.count, sizeof(*used));
	if (all.groups.count)
		count_slots(&all, used);
	/* Where nothing is free comes first. */
	for (int full = 1; full >= 0; full--) {
		for_each(group, all.groups) {
			int64_t left =
				known(limit) ?
					larger(limit - used[group -
							    all.groups.at],
					       0) :
					ABSENT;

			if ((full ? !left : left) &&
			    is_chosen(selection, view, group->members->event))
				add_slots(&sheet, &all.table, group, left);
		}
	}
	json_put_number(view->json, "breakpoint_slots", limit);
	view_table(view,
		   known(limit) ?
			   scratch("Breakpoints (%s per CPU; a disabled one keeps its slot):",
				   counted(limit, "slot")) :
			   "Breakpoints:",
		   &sheet.table);
	free(used);
	selection_free(selection);
	sheet_free(&sheet);
	events_free(&all);
}

static bool is_starved(const struct view *view, const struct event *event)
{
	bool on_task = known(event->target_tid);

	if (event->state == STATE_ERROR)
		return true;
	if (event->state != STATE_ACTIVE && event->state != STATE_INACTIVE)
		return false;
	/* These also wait while their task or cgroup runs elsewhere. */
	if (known(event->cgroup_id) || (on_task && known(event->cpu)))
		return false;
	return event->running_ns <
		       event->enabled_ns - event->enabled_ns / 100 ||
	       (!on_task && event->state == STATE_INACTIVE);
}

int command_slots(int argc, char **argv)
{
	struct events pmus, starved;
	struct view view;

	view_parse(&view, &syntax, argc, argv);
	events_init(&pmus, "pmus",
		    "PMU,CPU,EVENTS,COPIES,ACTIVE,PINNED,ERRORS,HOLDER,PID,NS_PID");
	events_init(&starved, "starved",
		    "ID,KIND,CPU,STATE,PINNED,ENABLED,RUNNING,HOLDER,PID,NS_PID");
	view_open(&view, &pmus.table);
	events_select(&pmus, &view, NULL);
	events_group(&pmus, BY_PMU);
	events_select(&starved, &view, is_starved);
	events_group(&starved, BY_EVENT);

	view_say(&view, "%s", events_summary(&pmus));
	view_table(&view, NULL, &pmus.table);
	view_table(&view,
		   "Short of a counter (one in error stays so until it is enabled again):",
		   &starved.table);
	say_breakpoints(&view);
	events_free(&pmus);
	events_free(&starved);
	return view_close(&view, STATUS_CLEAN);
}
