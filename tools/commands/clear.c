// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit clear: sets aside today's findings, so that new ones stand out. */
#include "checks/report.h"
#include "checks/trial.h"
#include "commands/commands.h"

static const char help[] =
	"Usage: perfaudit clear [OPTION...]\n"
	"Show what is wrong now, and set it aside: until the module is reloaded,\n"
	"'perfaudit check' and 'perfaudit metrics' report only what is new.\n"
	"\n"
	"      --undo  bring back what was set aside\n"
	"  -h, --help  print this help\n"
	"\n"
	"Example:\n"
	"  perfaudit clear; ./workload; perfaudit check\n"
	"\n"
	"Exit status: 0 done, 2 trouble, 3 inconclusive, so nothing was changed.\n";

int command_clear(int argc, char **argv)
{
	static const struct option options[] = {
		{ "undo", no_argument, NULL, 'U' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct report report = { .clears = true };
	struct judgement judgement;
	struct snapshot *snap;
	bool undo = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'h') {
			fputs(help, stdout);
			return STATUS_CLEAN;
		}
		if (option != 'U')
			fail_option();
		undo = true;
	}
	if (optind < argc)
		fail_usage("it works on the running kernel, and takes no file");
	if (undo) {
		cleared_forget();
		return STATUS_CLEAN;
	}
	snap = snapshot_load(NULL);
	judge_and_clear(&judgement, snap);
	report_print(&report, &judgement, snap, stdout);
	judgement_free(&judgement);
	snapshot_free(snap);
	return judgement.verdict == STATUS_FOUND ? STATUS_CLEAN :
						   judgement.verdict;
}
