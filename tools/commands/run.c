// SPDX-License-Identifier: GPL-2.0-only
#include "checks/report.h"
#include "checks/trial.h"
#include "commands/commands.h"
#include "output/child.h"
#include "output/color.h"
#include "output/file.h"
#include "output/message.h"
#include "output/text.h"

/* What "git bisect run" takes as "this revision cannot be tested". */
#define STATUS_SKIP 125

static const char help[] =
	"Usage: perfaudit run [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"Run COMMAND, and report what it newly leaked or unbalanced in the kernel.\n"
	"The command's own status is reported, but is no part of the verdict. If JSON\n"
	"or KTAP goes to standard output, the command's output goes to standard error.\n"
	"\n"
	"      --report FILE        write the report to FILE\n"
	"      --output FILE        the same\n"
	"      --bisect             exit with 125 if the kernel cannot be judged, or\n"
	"                           if nothing is found and the command failed\n" REPORT_HELP
	"\n"
	"Example:\n"
	"  perfaudit run -- perf record -o /dev/null -a sleep 1\n"
	"\n"
	"Exit status: 0 clean, 1 findings, 2 trouble, 3 inconclusive.\n";

static int judge_since(const struct baseline *baseline, struct report *report,
		       FILE *out)
{
	struct snapshot *snap = snapshot_try_load(NULL);
	struct judgement judgement;
	struct trial trial;

	if (!snap)
		return STATUS_TROUBLE;
	trial_begin(&trial, snap, baseline, NULL);
	trial_run(&trial, true);
	trial_conclude(&trial, &judgement, report->suppressions);
	report_print(report, &judgement, snap, out);
	file_commit(out);

	judgement_free(&judgement);
	trial_free(&trial);
	snapshot_free(snap);
	return judgement.verdict;
}

static int run(struct report *report, const char *path)
{
	/* A report that cannot be written should not cost a long run. */
	FILE *out = file_begin(path, 0600);
	struct child child = { report->command,
			       out == stdout && report->style != REPORT_TEXT };
	int status = STATUS_TROUBLE;
	struct baseline baseline;

	if (out != stdout)
		color_choose("never");
	if (baseline_take(&baseline) && child_run(&child)) {
		report->wait_status = child.status;
		status = judge_since(&baseline, report, out);
	}
	baseline_free(&baseline);
	return status;
}

int command_run(int argc, char **argv)
{
	static const struct option options[] = {
		REPORT_OPTIONS,
		{ "report", required_argument, NULL, 'O' },
		{ "output", required_argument, NULL, 'O' },
		{ "bisect", no_argument, NULL, 'B' },
		{ 0 },
	};
	struct report report = { 0 };
	const char *path = NULL;
	bool bisect = false;
	int option, status;

	while ((option = getopt_long(argc, argv, "+" REPORT_SHORT_OPTIONS,
				     options, NULL)) != -1) {
		if (option == 'h') {
			fputs(help, stdout);
			return STATUS_CLEAN;
		}
		if (option == 'O')
			path = optarg;
		else if (option == 'B')
			bisect = true;
		else
			report_option(&report, option);
	}
	if (optind == argc)
		fail_usage("give the command to run");
	report.command = argv + optind;
	status = run(&report, path);
	suppressions_free(report.suppressions);

	if (bisect && status != STATUS_FOUND && (status || report.wait_status))
		return STATUS_SKIP;
	return status;
}
