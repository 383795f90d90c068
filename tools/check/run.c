// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit run: judges what a command newly breaks. */
#include <unistd.h>

#include "check/commands.h"
#include "check/live.h"
#include "check/repeat.h"
#include "check/report.h"
#include "lib/child.h"
#include "lib/color.h"
#include "lib/file.h"
#include "lib/options.h"

/* What "git bisect run" takes as "this revision cannot be tested". */
#define STATUS_SKIP 125

static const struct syntax syntax = {
	.usage =
		"perfaudit run [OPTION...] [--] COMMAND [ARGUMENT...]\n"
		"Run COMMAND, and report what it newly leaked or unbalanced in the kernel.\n"
		"The command's own status is reported, but is no part of the verdict. If JSON\n"
		"or KTAP goes to standard output, the command's output goes to standard error.",
	.examples = "  perfaudit run -- perf record -o /dev/null -a sleep 1\n"
		    "  perfaudit run --repeat 3 -- ./driver-test\n",
	.statuses = "0 clean, 1 findings, 2 trouble, 3 inconclusive",
	.color = true,
	.runs_command = true,
};

static int run(struct report *report, const char *path, int64_t runs)
{
	const struct suppressions *suppressions = report_prepare(report);
	/* A report that cannot be written should not cost a long run. */
	FILE *out = file_begin(path, 0600);
	struct child child = {
		report->command, out == stdout && (report->json || report->ktap)
	};
	struct snapshot *snap = NULL;
	int status = STATUS_TROUBLE;
	struct judgement judgement;
	struct baseline baseline;
	bool ran, whole = true;
	int trace = -1;

	if (out != stdout)
		color_choose("never");
	ran = baseline_take(&baseline);
	if (ran && runs) {
		trace = trace_arm();
		ran = trace >= 0 && repeat(trace, &child, runs, &whole);
	} else if (ran) {
		ran = child_run(&child);
	}
	if (ran)
		snap = snapshot_try_load(NULL);
	if (snap) {
		report->wait_status = child.status;
		judge_live(&judgement, snap, &baseline, suppressions);
		if (!whole)
			judge_interrupted(&judgement);
		status = report_print(report, &judgement, snap, out);
		file_commit(out);
	}
	if (trace >= 0)
		close(trace);
	snapshot_free(snap);
	baseline_free(&baseline);
	return status;
}

int command_run(int argc, char **argv)
{
	struct report report = { 0 };
	const char *path = NULL;
	bool bisect = false;
	int64_t runs = 0;
	const struct option_row options[] = {
		{ "report", "", "FILE", "write the report to FILE",
		  .text = &path },
		{ "output", "", "FILE", "the same", .text = &path },
		{ "repeat", "", "N",
		  "after a warm-up, run it N times and find what piles up",
		  .number = &runs },
		{ "bisect", "", NULL,
		  "exit with 125 if the revision cannot be judged", &bisect },
		REPORT_OPTIONS(report),
		{},
	};
	int status;

	report.command = parse_options(&syntax, options, argc, argv);
	if (!*report.command)
		fail_usage("give the command to run");
	status = run(&report, path, runs);
	/* A command that failed may not have reached the fault. */
	if (bisect && status != STATUS_FOUND && (status || report.wait_status))
		return STATUS_SKIP;
	return status;
}
