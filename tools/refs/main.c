// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit-refs: balances a program's references, object by object. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output/file.h"
#include "output/color.h"
#include "output/text.h"
#include "refs/arch.h"
#include "refs/command.h"
#include "refs/report.h"

#define MIN_BUFFER_KB 64
#define MAX_BUFFER_KB (1 << 20)

static const char help[] =
	"Usage: perfaudit refs [OPTION...] --new SYM [--get SYM] --put SYM -- COMMAND...\n"
	"       perfaudit refs [OPTION...] --preset NAME -- COMMAND...\n"
	"Runs COMMAND under uprobes and balances its references, object by object.\n"
	"\n"
	"These can repeat:\n"
	"      --new SYM          a function that returns an object with one reference\n"
	"      --get SYM          one that takes a reference to its first argument\n"
	"      --put SYM          one that drops a reference to its first argument\n"
	"      --object FILE      the library or program that has them (COMMAND's own)\n"
	"      --preset NAME      read such settings from a file: nsinfo, ctf-writer\n"
	"      --ignore PATTERN   accept leaks of objects made in these functions\n"
	"\n"
	"      --count-offset N   read each object's real count, N bytes into it\n"
	"      --count-size N     the count's size: 4 (the default) or 8 bytes\n"
	"      --buffer-kb N      the buffer of each CPU, a power of two\n"
	"  -J, --json             report as JSON\n"
	"      --output FILE      write the report there\n"
	"      --color[=WHEN]     auto, always or never\n"
	"  -h, --help             show this help\n"
	"  -V, --version          show the version\n"
	"\n"
	"Examples:\n"
	"  perfaudit refs --new conn_new --get conn_get --put conn_put -- ./server\n"
	"  perfaudit refs --preset ctf-writer -- perf data convert --to-ctf out\n"
	"\n"
	"Exit status: 0 balanced, 1 findings, 2 trouble, 3 inconclusive.\n";

enum {
	SETTING = 256,
	PRESET,
	BUFFER_KB,
	OUTPUT,
	COLOR
};

static const struct option long_options[] = {
	{ "new", required_argument, NULL, SETTING },
	{ "get", required_argument, NULL, SETTING },
	{ "put", required_argument, NULL, SETTING },
	{ "object", required_argument, NULL, SETTING },
	{ "ignore", required_argument, NULL, SETTING },
	{ "count-offset", required_argument, NULL, SETTING },
	{ "count-size", required_argument, NULL, SETTING },
	{ "preset", required_argument, NULL, PRESET },
	{ "buffer-kb", required_argument, NULL, BUFFER_KB },
	{ "output", required_argument, NULL, OUTPUT },
	{ "color", optional_argument, NULL, COLOR },
	{ "json", no_argument, NULL, 'J' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

struct options {
	struct spec spec;
	size_t ring_bytes;
	const char *output;
	bool json;
};

static size_t parse_ring_bytes(const char *text)
{
	size_t kb =
		parse_number("--buffer-kb", text, MIN_BUFFER_KB, MAX_BUFFER_KB);

	if (kb & (kb - 1))
		fail_usage("--buffer-kb takes a power of two, such as 65536");
	return kb << 10;
}

static void parse_options(struct options *options, int argc, char **argv)
{
	struct spec given = {};
	const char *problem;
	int option, index;

	while ((option = getopt_long(argc, argv, "+JhV", long_options,
				     &index)) != -1) {
		switch (option) {
		case SETTING:
			problem = spec_set(&given, long_options[index].name,
					   optarg);
			if (problem)
				fail_usage("--%s %s", long_options[index].name,
					   problem);
			break;
		case PRESET:
			spec_add_preset(&options->spec, optarg);
			break;
		case BUFFER_KB:
			options->ring_bytes = parse_ring_bytes(optarg);
			break;
		case OUTPUT:
			options->output = strcmp(optarg, "-") ? optarg : NULL;
			break;
		case COLOR:
			color_choose(optarg);
			break;
		case 'J':
			options->json = true;
			break;
		case 'h':
			fputs(help, stdout);
			exit(finish_output(STATUS_CLEAN));
		case 'V':
			puts("perfaudit-refs " PERFAUDIT_VERSION);
			exit(finish_output(STATUS_CLEAN));
		default:
			fail_option();
		}
	}
	spec_override(&options->spec, &given);

	if (!options->spec.symbols[ROLE_NEW].list.count ||
	    !options->spec.symbols[ROLE_PUT].list.count)
		fail_usage("name the functions with --new and --put, or with --preset");
	if (optind == argc)
		fail_usage("give the command to run after --");
}

int main(int argc, char **argv)
{
	static struct options options;
	static struct command command;
	static struct verdict verdict;
	static struct probes probes;
	static struct tracer tracer;
	static struct family family;
	const struct books *books = &family.ledger.books;
	struct run run;

	program_name = "perfaudit refs";
	argv[0] = (char *)program_name;
	parse_options(&options, argc, argv);
	if (ARCH_ELF_MACHINE == EM_NONE)
		fail("tracing works on x86-64 and arm64 only");

	command.argv = argv + optind;
	command.path = command_find(command.argv[0]);
	command.stdout_to_stderr = options.json && !options.output;
	probes = probes_find(&options.spec, command.path);
	file_try(options.output);

	family_init(&family, &probes, options.spec.counter);
	tracer_start(&tracer, &probes, options.spec.counter,
		     options.ring_bytes);
	command_follow(&command, &tracer, &family);
	family_close(&family);

	run = (struct run){
		.argv = command.argv,
		.status = command.status,
		.processes = family.nr_processes,
		.lost_calls = hook_losses(&tracer.maps),
		.ring_filled = tracer.rings.filled,
		.abandoned = command.abandoned,
		.counted = options.spec.counter.size,
		.inlined_get = probes.inlined[ROLE_GET],
		.inlined_put = probes.inlined[ROLE_PUT],
	};
	verdict = verdict_reach(books, &run, &options.spec.ignored);
	if (options.output && !freopen(options.output, "w", stdout))
		fail_write(options.output, errno);
	(options.json ? report_json : report_text)(&verdict, books, &run);
	return finish_output(verdict.status);
}
