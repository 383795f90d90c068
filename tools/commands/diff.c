// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "commands/commands.h"
#include "diff/diff.h"
#include "output/color.h"
#include "output/message.h"
#include "output/text.h"

static const char help[] =
	"Usage: perfaudit-diff [OPTION...] OLD NEW\n"
	"Show what appeared, vanished and changed between two snapshots. Those of\n"
	"different boots or loads are compared by totals. - is standard input.\n"
	"\n"
	"  -d, --detail        one line per object, with its id\n"
	"  -p, --pid PID       only what this process holds, made or is watched by\n"
	"  -u, --uid USER      only what belongs to this user\n"
	"  -J, --json          print JSON\n"
	"      --color[=WHEN]  auto, always or never\n"
	"  -h, --help          print this help\n"
	"  -V, --version       print the version\n"
	"\n"
	"Examples:\n"
	"  perfaudit-diff before after\n"
	"  perfaudit snapshot | perfaudit-diff --detail --pid 812 before -\n"
	"\n"
	"Exit status: 0 no difference, 1 differences, 2 trouble.\n";

struct request {
	struct filter filter;
	bool detail, json;
};

static void digest_file(struct digest *digest, const char *path,
			const struct filter *filter, struct catalog *catalog)
{
	struct snapshot *snap = snapshot_load(path);

	digest_make(digest, snap, filter, catalog);
	snapshot_free(snap);
}

static bool selects_any(const struct digest *digest)
{
	for (int object = 0; object < NR_OBJECTS; object++)
		for_each(item, digest->items[object])
			if (item->selected)
				return true;
	return false;
}

static void warn_of_blind_spots(const struct diff *diff,
				const struct request *request)
{
	const struct filter *filter = &request->filter;

	for (int side = OLD; side <= NEW; side++)
		if (diff->digests[side]->gaps)
			complain("%s is incomplete (%s), so differences may be missing "
				 "or false; take it again",
				 printable(diff->digests[side]->name),
				 diff->digests[side]->gaps);
	if ((known(filter->pid) || known(filter->uid)) &&
	    !selects_any(diff->digests[OLD]) &&
	    !selects_any(diff->digests[NEW]))
		complain("nothing in either snapshot matches the filter; pids "
			 "and uids are the host's");
	if (request->detail && diff->by_totals)
		complain("--detail has no effect: ids hold for one load of the module");
}

static int compare_files(char **paths, const struct request *request)
{
	struct catalog *catalog = catalog_new();
	struct digest old, new;
	struct diff diff;
	int status;

	digest_file(&old, paths[OLD], &request->filter, catalog);
	digest_file(&new, paths[NEW], &request->filter, catalog);
	digest_add_unknown_counters(&old, &new, catalog);
	digest_add_unknown_counters(&new, &old, catalog);
	diff_make(&diff, &old, &new);
	if (request->json)
		diff_print_json(&diff, request->detail);
	else
		diff_print(&diff, request->detail);
	warn_of_blind_spots(&diff, request);
	status = diff.different ? STATUS_FOUND : STATUS_CLEAN;

	diff_free(&diff);
	digest_free(&old);
	digest_free(&new);
	catalog_free(catalog);
	return status;
}

int command_diff(int argc, char **argv)
{
	static const struct option options[] = {
		{ "detail", no_argument, NULL, 'd' },
		{ "pid", required_argument, NULL, 'p' },
		{ "uid", required_argument, NULL, 'u' },
		{ "json", no_argument, NULL, 'J' },
		{ "color", optional_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	struct request request = { { ABSENT, ABSENT } };
	int option;

	while ((option = getopt_long(argc, argv, "dp:u:JhV", options, NULL)) >
	       0) {
		switch (option) {
		case 'd':
			request.detail = true;
			break;
		case 'p':
			request.filter.pid =
				parse_number("--pid", optarg, 1, INT32_MAX);
			break;
		case 'u':
			request.filter.uid = parse_uid("--uid", optarg);
			break;
		case 'J':
			request.json = true;
			break;
		case 'c':
			color_choose(optarg);
			break;
		case 'h':
			fputs(help, stdout);
			return STATUS_CLEAN;
		case 'V':
			return print_version();
		default:
			fail_option();
		}
	}
	if (argc - optind != 2)
		fail_usage("give two snapshots, OLD and NEW");
	if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
		fail_usage("only one snapshot can come from standard input");
	return compare_files(argv + optind, &request);
}
