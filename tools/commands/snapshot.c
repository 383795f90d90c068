// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "checks/judge.h"
#include "commands/commands.h"
#include "output/file.h"
#include "output/message.h"
#include "snapshot/snapshot.h"

static const char help[] =
	"Usage: perfaudit snapshot [FILE]\n"
	"Save the kernel's perf state as JSON Lines, to FILE or to standard output.\n"
	"FILE is replaced only by a whole snapshot, and only its owner can read it.\n"
	"\n"
	"  -h, --help  print this help\n"
	"\n"
	"Examples:\n"
	"  perfaudit snapshot before; ./workload; perfaudit snapshot after\n"
	"  perfaudit snapshot | gzip >for-the-bug-report.gz\n";

/* Writes what goes after the module's records, and returns how many lines. */
static int64_t write_additions(const struct snapshot *snap, FILE *file)
{
	int64_t lines = 0;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	judge_confirm(snap, out);
	if (fclose(out))
		must(NULL);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	fwrite(text, 1, size, file);
	free(text);
	return lines;
}

int command_snapshot(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option = getopt_long(argc, argv, "h", options, NULL);
	struct snapshot *snap;
	FILE *in, *file;

	if (option == 'h') {
		fputs(help, stdout);
		return STATUS_CLEAN;
	}
	if (option != -1)
		fail_option();
	if (argc - optind > 1)
		fail_usage("give one file at most");

	in = snapshot_open(NULL);
	if (!in)
		return STATUS_TROUBLE;
	file = file_begin(argv[optind], 0600);
	snap = snapshot_consume(in, NULL, file);
	if (!snap)
		return STATUS_TROUBLE;
	fprintf(file, "{\"record\":\"end\",\"count\":%" PRId64 "}\n",
		snap->nr_records + write_additions(snap, file));
	file_commit(file);

	if (!snap->header.complete)
		complain("this snapshot is incomplete (%s); take another, and "
			 "see the module's status file",
			 snapshot_gaps(snap));
	snapshot_free(snap);
	return STATUS_CLEAN;
}
