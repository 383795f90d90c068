// SPDX-License-Identifier: GPL-2.0-only
/* Who uses perf here, on one screen. */
#include "checks/judge.h"
#include "commands/commands.h"
#include "views/events.h"

static const struct syntax syntax = {
	.usage =
		"perfaudit [overview] [OPTION...]\n"
		"Show who holds perf events, the largest holder first, with notes on waste.",
	.examples = "  perfaudit\n"
		    "  perfaudit --sort -STALE\n"
		    "  perfaudit --from saved.jsonl --json\n",
	.rows = 15,
	.features = "bpf_holders",
};

static void say_totals(const struct view *view, const struct events *holders)
{
	static const char *const sums[][2] = {
		{ "EVENTS", "events" }, { "COPIES", "copies" },
		{ "STALE", "stale" },	{ "RINGS", "rings" },
		{ "KERNEL", "kernel" },
	};
	struct json_object *totals = json_put_object(view->json, "totals");

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		json_put_number(totals, sums[i][1],
				events_total(holders, sums[i][0]));
	view_say(view, "%s; %s in rings, %s of other kernel memory",
		 events_summary(holders),
		 human_bytes(events_total(holders, "RINGS")),
		 human_bytes(events_total(holders, "KERNEL")));
}

static void say_notes(const struct view *view)
{
	struct json_object *notes =
		json_put(view->json, "notes", find_notes(view->snap));
	int64_t refusals = or_zero(view->snap->header.refusals);

	json_put_number(view->json, "refusals", refusals);
	if (view->format.json || view->bare)
		return;
	if (refusals || json_object_array_length(notes))
		view_say(view, "%s", "");
	view_remarks(view, "notes", "Note");
	if (refusals)
		view_say(view,
			 "Note: the kernel has refused %s; see 'perfaudit why'",
			 counted(refusals, "mapping"));
}

int command_overview(int argc, char **argv)
{
	struct events holders;
	struct view view;

	view_parse(&view, &syntax, argc, argv);
	events_init(&holders, "holders",
		    "HOLDER,PID,NS_PID,UID,EVENTS,COPIES,STALE,RINGS,STALE_RINGS,KERNEL,CGROUP");
	view_open(&view, &holders.table);
	events_select(&holders, &view, NULL);
	events_group(&holders, BY_HOLDER);

	say_totals(&view, &holders);
	view_table(&view, NULL, &holders.table);
	say_notes(&view);
	events_free(&holders);
	return view_close(&view, STATUS_CLEAN);
}
