// SPDX-License-Identifier: GPL-2.0-only
/* Who uses perf here, on one screen. */
#include "query/commands.h"
#include "query/events.h"
#include "snapshot/notes.h"

static const struct question question = {
	.syntax.usage =
		"perfaudit [overview] [OPTION...]\n"
		"Show who holds perf events, the largest holder first, with notes on waste.",
	.syntax.examples = "  perfaudit\n"
			   "  perfaudit --sort -STALE\n"
			   "  perfaudit --from saved.jsonl --json\n",
	.rows = 15,
	.features = "bpf_holders",
};

static void say_totals(const struct view *view, const struct events *holders)
{
	static const char *const sums[] = { "events", "copies", "stale",
					    "rings", "kernel" };
	struct json_object *totals = json_put_object(view->json, "totals");

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		json_put_number(totals, sums[i],
				events_total(holders, sums[i]));
	view_say(view, "%s; %s in rings, %s of other kernel memory",
		 events_summary(holders),
		 human_bytes(events_total(holders, "RINGS")),
		 human_bytes(events_total(holders, "KERNEL")));
}

static void say_notes(const struct view *view)
{
	struct json_object *notes =
		json_put(view->json, "notes", find_notes(view->snap, NULL));
	int64_t refusals = or_zero(view->snap->header.refusals);

	json_put_number(view->json, "refusals", refusals);
	if (view->format.json || view->bare)
		return;
	if (refusals || json_object_array_length(notes))
		view_say(view, "%s", "");
	print_remarks(notes, "", "Note", stdout);
	if (refusals)
		view_say(view,
			 "Note: the kernel has refused %s; see 'perfaudit why'",
			 counted(refusals, "mapping"));
}

int command_overview(int argc, char **argv)
{
	struct events holders;
	struct view view;

	view_parse(&view, &question, argc, argv);
	events_init(&holders, "holders",
		    "HOLDER,PID,NS_PID,UID,EVENTS,COPIES,STALE,RINGS,STALE_RINGS,KERNEL,CGROUP");
	view_open(&view, &holders.table);
	events_fill(&holders, view.snap, select_events(&view), BY_HOLDER);

	say_totals(&view, &holders);
	view_table(&view, NULL, &holders.table);
	say_notes(&view);
	return view_close(&view, STATUS_CLEAN);
}
