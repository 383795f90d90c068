// SPDX-License-Identifier: GPL-2.0-only
/* One table gives the views their options and their help. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "views/view.h"

#define LONG_ONLY 256

/* clang-format off */
static const struct {
	const char *name, *letter, *argument, *help;
} options[NR_VIEW_OPTIONS] = {
	[OPT_PID] = { "pid", "p", "PID", "this process or thread, as the host numbers it" },
	[OPT_UID] = { "uid", "u", "USER", "this user, by name or number" },
	[OPT_PROBE] = { "probe", "", "GLOB", "events on a probe, tracepoint or function" },
	[OPT_FILE] = { "file", "", "PATH", "uprobes and BPF pins at or below a path" },
	[OPT_MODULE] = { "module", "", "NAME", "events that pin a module, or that it created" },
	[OPT_CGROUP] = { "cgroup", "", "PATH", "events that count a cgroup, or are held in it" },
	[OPT_PMU] = { "pmu", "", "GLOB", "events of a PMU" },
	[OPT_FILTER] = { "filter", "Q", "TEST", "COLUMN=GLOB or COLUMN!=GLOB; may be repeated" },
	[OPT_TREE] = { "tree", "T", NULL, "draw events, tasks or contexts as a tree" },
	[OPT_PAGES] = { "pages", "m", "N", "data pages of a ring, as in 'perf record -m'" },
	[OPT_RINGS] = { "rings", "", "N", "how many such rings; 1 by default" },
	[OPT_AUX] = { "aux", "", NULL, "the pages are an AUX area's" },
	[OPT_OUTPUT] = { "output", "o", "LIST", "columns; a leading + adds to the usual ones" },
	[OPT_SORT] = { "sort", "s", "COLUMN", "order of the rows; a leading - reverses it" },
	[OPT_NOHEADINGS] = { "noheadings", "n", NULL, "only the rows of the main table" },
	[OPT_RAW] = { "raw", "r", NULL, "only the main table, unaligned, in base units" },
	[OPT_BYTES] = { "bytes", "b", NULL, "sizes in bytes" },
	[OPT_LIST_COLUMNS] = { "list-columns", "", NULL, "describe the columns of the main table" },
	[OPT_ALL] = { "all", "a", NULL, "do not cut tables to fit a screen" },
	[OPT_JSON] = { "json", "J", NULL, "print JSON, uncut" },
	[OPT_FROM] = { "from", "", "FILE", "read a saved snapshot; - is standard input" },
	[OPT_HELP] = { "help", "h", NULL, "print this help" },
};

/* clang-format on */

static bool accepts(const struct syntax *syntax, int option)
{
	return (syntax->options | OPTIONS(OUTPUT, HELP)) & (1U << option);
}

static int code_of(int option)
{
	return *options[option].letter ?: LONG_ONLY + option;
}

static noreturn void print_help(const struct syntax *syntax)
{
	printf("Usage: %s\n\nOptions:\n", syntax->usage);
	for (int i = 0; i < NR_VIEW_OPTIONS; i++) {
		const char *letter = options[i].letter;

		if (accepts(syntax, i))
			printf("  %3s --%-14s %s\n",
			       *letter ? scratch("-%s,", letter) : "",
			       scratch("%s %s", options[i].name,
				       options[i].argument ?: ""),
			       options[i].help);
	}
	printf("\nExamples:\n%s", syntax->examples);
	exit(finish_output(STATUS_CLEAN));
}

static void take_option(struct view *view, int code)
{
	int option = 0;

	while (option < NR_VIEW_OPTIONS && code_of(option) != code)
		option++;
	if (option == NR_VIEW_OPTIONS)
		fail_option();
	if (option == OPT_HELP)
		print_help(view->syntax);
	if (options[option].argument && !*optarg)
		fail_usage("--%s needs a %s, and got an empty one",
			   options[option].name, options[option].argument);
	if (option == OPT_FILTER)
		*array_add(view->filters) = optarg;
	else if (view->option[option] && option <= OPT_PMU)
		fail_usage("--%s may be given once", options[option].name);
	view->option[option] = options[option].argument ? optarg : "";
}

static void read_arguments(struct view *view, int argc, char **argv)
{
	struct option names[NR_VIEW_OPTIONS + 1] = { 0 }, *name = names;
	char letters[2 * NR_VIEW_OPTIONS + 1] = "", *letter = letters;
	int code;

	for (int i = 0; i < NR_VIEW_OPTIONS; i++) {
		if (!accepts(view->syntax, i))
			continue;
		*name++ = (struct option){ options[i].name,
					   !!options[i].argument, NULL,
					   code_of(i) };
		letter = stpcpy(letter, options[i].letter);
		if (*options[i].letter && options[i].argument)
			letter = stpcpy(letter, ":");
	}
	while ((code = getopt_long(argc, argv, letters, names, NULL)) != -1)
		take_option(view, code);
	if (view->syntax->operand && optind < argc)
		view->operand = argv[optind++];
	if (optind < argc)
		fail_usage("unexpected argument '%s'", printable(argv[optind]));
}

void view_parse(struct view *view, const struct syntax *syntax, int argc,
		char **argv)
{
	const char *const *option = view->option;

	*view = (struct view){ .syntax = syntax, .pid = ABSENT, .uid = ABSENT };
	read_arguments(view, argc, argv);
	if (option[OPT_PID])
		view->pid =
			parse_number("--pid", option[OPT_PID], 1, INT32_MAX);
	if (option[OPT_UID])
		view->uid = parse_uid("--uid", option[OPT_UID]);
	view->format = (struct table_options){
		.output = option[OPT_OUTPUT],
		.sort = option[OPT_SORT],
		.json = option[OPT_JSON],
		.noheadings = option[OPT_NOHEADINGS],
		.raw = option[OPT_RAW],
		.bytes = option[OPT_BYTES],
	};
	view->bare = view->format.noheadings || view->format.raw;
}
