// SPDX-License-Identifier: GPL-2.0-only
/* What holds this, and how to release it. */
#include "commands/commands.h"
#include "views/events.h"

static const struct syntax syntax = {
	.usage =
		"perfaudit who [OPTION...]\n"
		"Show the events that concern something, grouped by kind and by the code that\n"
		"opened them, what keeps them alive, and how to release them. A process is\n"
		"concerned as holder, creator or target. All options given must match.",
	.examples =
		"  perfaudit who --pid 812\n"
		"  perfaudit who --probe kprobes/myprobe   # EBUSY from kprobe_events\n"
		"  perfaudit who --file /mnt               # umount: target is busy\n"
		"  perfaudit who --module kvm              # rmmod: module is in use\n"
		"  perfaudit who --cgroup /system.slice/db.service\n",
	.options = OPTIONS(PID, PMU),
	.rows = 5,
	.features = "bpf_holders probe_targets",
};

static const char *elsewhere(const struct view *view)
{
	if (view->option[OPT_PROBE])
		return " If the probe is busy, see set_event in tracefs and its instances.";
	if (view->option[OPT_FILE])
		return " If the file is busy, see lsof, and uprobe_events in tracefs.";
	return "";
}

int command_who(int argc, char **argv)
{
	struct sheet references;
	struct events events;
	struct view view;

	view_parse(&view, &syntax, argc, argv);
	events_init(&events, "groups",
		    "ID,EVENTS,COPIES,KIND,DELETED,TARGET,HOLDER,PID,OPENED_AT");
	view_open(&view, &events.table);
	events_select(&events, &view, NULL);
	events_group(&events, BY_SITE);
	references_init(&references);
	references_add(&references, view.snap, &events);

	if (events.members.count)
		view_say(&view, "%s, with %s in rings", events_summary(&events),
			 human_bytes(events_total(&events, "RINGS")));
	else
		view_say(&view, "No perf event matches.%s", elsewhere(&view));
	view_table(&view, NULL, &events.table);
	references_print(&view, &references);
	sheet_free(&references);
	events_free(&events);
	return view_close(&view, STATUS_CLEAN);
}
