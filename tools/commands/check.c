// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "checks/report.h"
#include "commands/commands.h"
#include "output/message.h"
#include "output/text.h"
#include "snapshot/snapshot.h"

static const char help[] =
	"Usage: perfaudit check [OPTION...] [SNAPSHOT...]\n"
	"Say whether the kernel's perf books balance: now, or in the newest of the\n"
	"saved snapshots, which must be of one boot.\n"
	"\n" REPORT_HELP "\n"
	"Examples:\n"
	"  perfaudit check\n"
	"  perfaudit snapshot for-the-bug-report; perfaudit check for-the-bug-report\n"
	"\n"
	"Exit status: 0 clean, 1 findings, 2 trouble, 3 inconclusive.\n";

static int compare_times(const void *left, const void *right)
{
	const struct snapshot *a = *(const struct snapshot *const *)left;
	const struct snapshot *b = *(const struct snapshot *const *)right;

	return compare_numbers(a->header.time_ns, b->header.time_ns);
}

static int check(struct report *report, char **paths)
{
	ARRAY(struct snapshot *) snaps = { 0 };
	struct judgement judgement;
	char **path = paths;

	/* No path at all is the running kernel. */
	do {
		struct snapshot *snap = snapshot_load(*path);

		*array_add(snaps) = snap;
		if (snaps.count > 1 &&
		    !snapshot_same_boot(&snaps.at[0]->header, &snap->header))
			fail("%s and %s are of different boots; check each alone",
			     printable(snaps.at[0]->name),
			     printable(snap->name));
	} while (*path && *++path);
	array_sort(snaps, compare_times);

	if (*paths)
		judge_saved(&judgement, (const struct snapshot **)snaps.at,
			    snaps.count, report->suppressions);
	else
		judge_live(&judgement, snaps.at[0], report->suppressions);
	report_print(report, &judgement, snaps.at[snaps.count - 1], stdout);

	judgement_free(&judgement);
	for_each(snap, snaps)
		snapshot_free(*snap);
	free(snaps.at);
	return judgement.verdict;
}

int command_check(int argc, char **argv)
{
	static const struct option options[] = { REPORT_OPTIONS, { 0 } };
	struct report report = { 0 };
	int option, status;

	while ((option = getopt_long(argc, argv, REPORT_SHORT_OPTIONS, options,
				     NULL)) != -1) {
		if (option == 'h') {
			fputs(help, stdout);
			return STATUS_CLEAN;
		}
		report_option(&report, option);
	}
	status = check(&report, argv + optind);
	suppressions_free(report.suppressions);
	return status;
}
