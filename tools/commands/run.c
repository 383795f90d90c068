// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks/report.h"
#include "checks/trial.h"
#include "commands/commands.h"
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
	"      --output FILE        write the report to FILE\n"
	"      --bisect             exit with 125 if the kernel cannot be judged, or\n"
	"                           if nothing is found and the command failed\n" REPORT_HELP
	"\n"
	"Example:\n"
	"  perfaudit run -- perf record -o /dev/null -a sleep 1\n"
	"\n"
	"Exit status: 0 clean, 1 findings, 2 trouble, 3 inconclusive.\n";

/* As with system(), the terminal's signals end the command, not its report. */
static bool execute(struct report *report, bool spare_stdout)
{
	static const int signals[] = { SIGINT, SIGQUIT };
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	struct sigaction usual[ARRAY_SIZE(signals)];
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t restored;
	pid_t child;
	int error;

	/* If this were inherited as ignored, there would be no status. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&restored);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		sigaction(signals[i], &ignore, &usual[i]);
		if (usual[i].sa_handler != SIG_IGN)
			sigaddset(&restored, signals[i]);
	}
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &restored);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	if (spare_stdout)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
						 STDOUT_FILENO);

	error = posix_spawnp(&child, report->command[0], &actions, &attributes,
			     report->command, environ);
	if (!error && waitpid(child, &report->wait_status, 0) < 0)
		error = errno;

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &usual[i], NULL);
	if (error)
		complain("cannot run %s: %s; check its name and its mode",
			 printable(report->command[0]), strerror(error));
	return !error;
}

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
	int status = STATUS_TROUBLE;
	struct baseline baseline;

	if (out != stdout)
		color_choose("never");
	if (baseline_take(&baseline) &&
	    execute(report, out == stdout && report->style != REPORT_TEXT))
		status = judge_since(&baseline, report, out);
	baseline_free(&baseline);
	return status;
}

int command_run(int argc, char **argv)
{
	static const struct option options[] = {
		REPORT_OPTIONS,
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
