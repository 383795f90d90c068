// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit watch: its options, its command, and the loop that takes samples. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/options.h"
#include "lib/proc.h"
#include "lib/text.h"
#include "watch/command.h"
#include "watch/report.h"

/* Seconds. */
#define FIRST_INTERVAL 0.2
#define LONGEST_INTERVAL 5
#define SHORTEST_INTERVAL 0.01
#define REFRESH 0.5
#define GRACE 10

static const struct syntax syntax = {
	.usage =
		"perfaudit watch [OPTION...] [--pid PID | -- COMMAND...]\n"
		"Say which part grows, and how fast: perf events (events), ring pages (rings),\n"
		"descriptors (fds), mappings (maps) or anonymous memory (anon). Watches the\n"
		"machine, or a process with its descendants, until that ends or you interrupt.\n"
		"Names the code whose events grow. All else works without the module too.",
	.examples =
		"  perfaudit watch --pid \"$(pidof perf)\" --svg growth.svg\n"
		"  perfaudit watch -d 30 --max anon=1M/s --max events=+50 -- ./agent\n",
	.statuses =
		"0 within budget, 1 past a budget, 2 trouble, 3 inconclusive",
	.color = true,
	.runs_command = true,
};

static struct {
	double duration, interval;
	int64_t count;
	const char *csv, *svg;
	char **command;
	bool json, quiet, text;
} settings = { .count = -1 };

static struct child child;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* False if the command has ended, or a signal asks us to stop. */
static bool sleep_until(double deadline)
{
	int64_t deadline_ms = (int64_t)ceil(deadline * 1000);

	do {
		if (child_wait(&child, deadline_ms).signal)
			return false;
		if (child.pid && !child.running) {
			watch.command_status =
				WIFEXITED(child.status) ?
					WEXITSTATUS(child.status) :
					128 + WTERMSIG(child.status);
			return false;
		}
	} while (now_ms() < deadline_ms);
	return true;
}

static void end_command(void)
{
	if (child.running)
		child_end_all(&child, SIGTERM, GRACE * INT64_C(1000));
	child.running = false;
}

static void start_command(void)
{
	child.argv = settings.command;
	child.spare_stdout = !settings.text;
	child_start(&child, NULL);
	if (!child_executed(&child))
		exit(STATUS_TROUBLE);
	atexit(end_command);
	watch.scope.root.pid = proc_number(child.pid);
	snprintf(watch.scope.root.comm, sizeof(watch.scope.root.comm), "%s",
		 basename(*settings.command));
}

static void start(void)
{
	if (settings.command)
		supervisor_start();
	supervisor_hold_signals();
	scope_choose_source(&watch.scope,
			    settings.command ? getpid() : watch.scope.root.pid);
	if (watch.scope.tracker)
		tracker_attach(watch.scope.tracker, &child);
	if (settings.command)
		start_command();
}

static bool is_stdout(const char *path)
{
	return path && !strcmp(path, "-");
}

static FILE *open_csv(const char *path)
{
	FILE *out = is_stdout(path) ? stdout : file_open(path);

	fputs("seconds", out);
	for (int part = 0; part < NR_PARTS; part++)
		fprintf(out, ",%s", parts[part].csv_name);
	fputc('\n', out);
	return out;
}

static void csv_print_sample(FILE *out, const struct sample *sample)
{
	fprintf(out, "%.3f", sample->seconds);
	for (int part = 0; part < NR_PARTS; part++)
		fprintf(out, ",%s", number_text(sample->value[part]) ?: "");
	fputc('\n', out);
}

/* Leaves the cursor at the top, where the command's own output belongs. */
static void refresh(void)
{
	watch_judge();
	fputs("\033[J\033[?7l", stdout);
	watch_print_table();
	printf("\033[?7h\033[%dA", WATCH_TABLE_LINES);
	fflush(stdout);
}

/*
 * The default rests for as long as a sample takes. That rest is bounded, since what
 * grows meanwhile makes the next sample slower.
 */
static double interval(double cost)
{
	if (settings.interval > 0)
		return settings.interval;
	return fmax(fmax(FIRST_INTERVAL, cost + fmin(cost, LONGEST_INTERVAL)),
		    fmin(watch.series.spacing / 0.9, LONGEST_INTERVAL));
}

static void take_samples(FILE *csv)
{
	bool live = settings.text && !settings.quiet && isatty(STDOUT_FILENO) &&
		    strcmp(getenv("TERM") ?: "dumb", "dumb");
	double began = now(), refreshed = -REFRESH, next;
	size_t mark = scratch_mark();
	struct sample sample = {};

	while (scope_update(&watch.scope)) {
		scratch_release(mark);
		scope_measure(&watch.scope, &sample);
		if (!known(sample.value[PART_ANON]) && !watch.scope.root.pid)
			fail("no process is visible in /proc");
		/* Without memory it is exiting, which is no part of a trend. */
		if (known(sample.value[PART_ANON])) {
			series_add(&watch.series, &sample);
			if (csv)
				csv_print_sample(csv, &sample);
		}
		if (csv && fflush(csv))
			fail_write(settings.csv, errno);
		if (live && sample.seconds >= refreshed + REFRESH) {
			refreshed = sample.seconds;
			refresh();
		}
		if (sample.seconds >= settings.duration ||
		    watch.series.samples == settings.count)
			break;
		next = sample.seconds +
		       interval(now() - began - sample.seconds);
		if (!sleep_until(began + fmin(next, settings.duration)))
			goto out;
		sample.seconds = now() - began;
	}
	/* If it has just ended, collect its status. */
	if (child.running && !scope_process(&watch.scope, watch.scope.root.pid))
		sleep_until(now() + GRACE);
out:
	if (live)
		fputs("\r\033[J", stdout);
	fflush(stdout);
}

static void add_budget(const char *text)
{
	*scratch_add(watch.budgets) = budget_parse(text);
}

static void read_settings(int argc, char **argv)
{
	const char *duration = NULL, *interval = NULL, *warmup = NULL;
	int64_t pid = 0;
	int writers;
	const struct option_row options[] = {
		{ "pid", "p", "PID", "watch this process", .number = &pid },
		{ "duration", "d", "TIME",
		  "stop after TIME, such as 5, 90s, 10min or 2h",
		  .text = &duration },
		{ "count", "c", "N", "stop after N samples",
		  .number = &settings.count },
		{ "interval", "i", "TIME",
		  "between samples (200ms, rising to 5s in a long run)",
		  .text = &interval },
		{ "warmup", "w", "TIME",
		  "ignore this much (a quarter of the run, at most 1min)",
		  .text = &warmup },
		{ "max", "m", "BUDGET",
		  "PART=+AMOUNT or PART=AMOUNT/TIME; may be repeated",
		  .take = add_budget },
		{ "csv", "", "FILE", "write each sample as it is taken",
		  .text = &settings.csv },
		{ "svg", "", "FILE", "write a plot at the end",
		  .text = &settings.svg },
		{ "json", "J", NULL, "report as JSON", .flag = &settings.json },
		{ "quiet", "q", NULL, "do not refresh the table on a terminal",
		  .flag = &settings.quiet },
		{},
	};
	char **command = parse_options(&syntax, options, argc, argv);

	settings.command = *command ? command : NULL;
	settings.duration = duration ? parse_seconds("--duration", duration) :
				       INFINITY;
	settings.interval = interval ? parse_seconds("--interval", interval) :
				       0;
	if (interval && settings.interval < SHORTEST_INTERVAL)
		fail_usage("--interval must be at least 10ms");
	watch.chosen_warmup = warmup ? parse_seconds("--warmup", warmup) : -1;
	watch.scope.root.pid = (int)pid;

	writers = settings.json + is_stdout(settings.csv) +
		  is_stdout(settings.svg);
	if (writers > 1)
		fail_usage("only one of --json, --csv and --svg can have standard output");
	settings.text = !writers;
	if (pid && settings.command)
		fail_usage("give either --pid or a command");
	if (pid && proc_self() && proc_self() != getpid())
		fail("/proc is another pid namespace's; mount this one's own there");
	if (pid && !scope_update(&watch.scope))
		fail("no running process has pid %d; 'ps -e' lists them. A thread will not do",
		     (int)pid);
	file_try(settings.csv);
	file_try(settings.svg);
}

int command_watch(int argc, char **argv)
{
	enum status status;
	FILE *csv = NULL;

	read_settings(argc, argv);
	watch_begin();
	start();
	if (settings.csv)
		csv = open_csv(settings.csv);
	take_samples(csv);
	if (watch.scope.tracker) {
		tracker_stop(watch.scope.tracker);
		watch.scope.records_lost |= !!watch.scope.tracker->gap;
	}
	end_command();

	status = watch_judge();
	if (settings.json)
		watch_print_json(status);
	else if (settings.text)
		watch_print_report();
	if (settings.svg)
		watch_write_plot(settings.svg);
	if (csv && csv != stdout && fclose(csv))
		fail_write(settings.csv, errno);
	return status;
}
