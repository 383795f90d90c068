// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit run: judges what a command newly breaks. */
#include <sys/utsname.h>
#include <unistd.h>

#include "check/commands.h"
#include "check/hunt.h"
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
		    "  perfaudit run --repeat 3 -- ./driver-test\n"
		    "  perfaudit run --blame -- ./reproducer\n",
	.statuses = "0 clean, 1 findings, 2 trouble, 3 inconclusive",
	.color = true,
	.runs_command = true,
};

static struct frames *open_frames(const char *vmlinux)
{
	struct utsname name;

	uname(&name);
	return frames_open(&(struct frames_kernel){
		.release = scratch("%s", name.release),
		.vmlinux = vmlinux,
		.running = true,
	});
}

/* With repeats, it leaves *@trace open, since the verdict reads what that lists. */
static bool run_command(struct child *child, int64_t repeats, int *trace)
{
	if (!repeats)
		return child_run(child);
	*trace = trace_arm();
	return *trace >= 0 && repeat(*trace, child, repeats);
}

static int run(struct report *report, const char *path, bool blame)
{
	const struct suppressions *suppressions = report_prepare(report);
	/* A report that cannot be written should not cost a long run. */
	FILE *out = file_begin(path, 0600);
	struct child child = {
		report->command, out == stdout && (report->json || report->ktap)
	};
	struct checkpoints checkpoints = { 0 };
	int status = STATUS_TROUBLE, trace = -1;
	struct snapshot *snap = NULL;
	struct judgement judgement;
	struct baseline baseline;

	if (out != stdout)
		color_choose("never");
	if (baseline_take(&baseline)) {
		if (blame)
			child.stepper = checkpoints_start(&checkpoints);
		if (run_command(&child, report->repeats, &trace))
			snap = snapshot_capture_counts();
	}
	if (snap)
		judge_live(&judgement, snap, &baseline, suppressions);
	if (trace >= 0)
		close(trace);
	if (snap) {
		report->wait_status = child.status;
		if (report->repeats && child.interrupted)
			judge_interrupted(&judgement);
		if (blame)
			hunt(&judgement, &checkpoints, &child);
		status = report_print(report, &judgement, snap, out);
		file_commit(out);
	}
	checkpoints_free(&checkpoints);
	snapshot_free(snap);
	baseline_free(&baseline);
	return status;
}

int command_run(int argc, char **argv)
{
	struct report report = { 0 };
	const char *path = NULL, *vmlinux = NULL;
	bool bisect = false, blame = false;
	const struct option_row options[] = {
		{ "report", "", "FILE", "write the report to FILE",
		  .text = &path },
		{ "output", "", "FILE", "the same", .text = &path },
		{ "repeat", "", "N",
		  "after a warm-up, run it N times and find what piles up",
		  .number = &report.repeats },
		{ "blame", "", NULL,
		  "name the call and stack at fault; may run it again",
		  &blame },
		{ "vmlinux", "", "FILE",
		  "take the frames' source lines from FILE", .text = &vmlinux },
		{ "bisect", "", NULL,
		  "exit with 125 if the revision cannot be judged", &bisect },
		REPORT_OPTIONS(report),
		{},
	};
	struct frames *frames;
	int status;

	report.command = parse_options(&syntax, options, argc, argv);
	if (!*report.command)
		fail_usage("give the command to run");
	frames = open_frames(vmlinux);
	blame_use_frames(frames);
	status = run(&report, path, blame);
	frames_close(frames);
	/* A command that failed may not have reached the fault. */
	if (bisect && status != STATUS_FOUND && (status || report.wait_status))
		return STATUS_SKIP;
	return status;
}
