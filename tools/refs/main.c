// SPDX-License-Identifier: GPL-2.0-only
/* perfaudit-refs: balances a program's references, object by object. */
#include <errno.h>
#include <stdio.h>

#include "lib/file.h"
#include "lib/options.h"
#include "lib/text.h"
#include "refs/arch.h"
#include "refs/command.h"
#include "refs/report.h"

#define MIN_BUFFER_KB 64
#define MAX_BUFFER_KB (1 << 20)

static const struct syntax syntax = {
	.usage =
		"perfaudit refs [OPTION...] --new SYM [--get SYM] --put SYM -- COMMAND...\n"
		"       perfaudit refs [OPTION...] --preset NAME -- COMMAND...\n"
		"Runs COMMAND under uprobes and balances its references, object by object.\n"
		"The first six options can repeat.",
	.examples =
		"  perfaudit refs --new conn_new --get conn_get --put conn_put -- ./server\n"
		"  perfaudit refs --preset ctf-writer -- perf data convert --to-ctf out\n",
	.statuses = "0 balanced, 1 findings, 2 trouble, 3 inconclusive",
	.version = "perfaudit-refs " PERFAUDIT_VERSION,
	.color = true,
	.runs_command = true,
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

/* Returns the command. */
static char **read_options(struct options *options, int argc, char **argv)
{
	const char *offset = NULL, *size = NULL, *kb = NULL;
	struct words presets = {}, objects = {};
	struct spec *spec = &options->spec;
	const struct option_row rows[] = {
		{ "new", "", "SYM",
		  "a function that returns an object with one reference",
		  .list = &spec->symbols[ROLE_NEW] },
		{ "get", "", "SYM",
		  "one that takes a reference to its first argument",
		  .list = &spec->symbols[ROLE_GET] },
		{ "put", "", "SYM",
		  "one that drops a reference to its first argument",
		  .list = &spec->symbols[ROLE_PUT] },
		{ "object", "", "FILE",
		  "the library or program that has them (COMMAND's own)",
		  .list = &objects },
		{ "preset", "", "NAME",
		  "read such settings from a file: nsinfo, ctf-writer",
		  .list = &presets },
		{ "ignore", "", "PATTERN",
		  "accept leaks of objects made in these functions",
		  .list = &spec->ignored },
		{ "count-offset", "", "N",
		  "read each object's real count, N bytes into it",
		  .text = &offset },
		{ "count-size", "", "N",
		  "the count's size: 4 (the default) or 8 bytes",
		  .text = &size },
		{ "buffer-kb", "", "N",
		  "the buffer of each CPU, a power of two", .text = &kb },
		{ "json", "J", NULL, "report as JSON", .flag = &options->json },
		{ "report", "", "FILE", "write the report there",
		  .text = &options->output },
		{ "output", "", "FILE", "the same", .text = &options->output },
		{},
	};
	char **command = parse_options(&syntax, rows, argc, argv);

	options->ring_bytes = kb ? parse_ring_bytes(kb) : 0;
	if (!compare_text(options->output, "-"))
		options->output = NULL;
	/* Options add to the presets' functions, and replace their other settings. */
	for_each(preset, presets)
		spec_add_preset(spec, *preset);
	if (objects.count)
		spec->objects = objects;
	spec_override_count(spec, offset, size);

	if (!spec->symbols[ROLE_NEW].count || !spec->symbols[ROLE_PUT].count)
		fail_usage("name the functions with --new and --put, or with --preset");
	if (!*command)
		fail_usage("give the command to run after --");
	return command;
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
	command.child.argv = read_options(&options, argc, argv);
	if (ARCH_ELF_MACHINE == EM_NONE)
		fail("tracing works on x86-64 and arm64 only");

	command.child.spare_stdout = options.json && !options.output;
	probes = probes_find(&options.spec, command_find(*command.child.argv));
	file_try(options.output);

	family_init(&family, &probes, options.spec.counter);
	tracer_start(&tracer, &probes, options.spec.counter,
		     options.ring_bytes);
	command_follow(&command, &tracer, &family);
	family_close(&family);

	run = (struct run){
		.argv = command.child.argv,
		.status = command.child.status,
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
