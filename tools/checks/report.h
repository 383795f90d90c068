/* SPDX-License-Identifier: GPL-2.0-only */
/* The report of "check" and "run", and the options that they share. */
#ifndef CHECKS_REPORT_H
#define CHECKS_REPORT_H

#include <getopt.h>

#include "checks/judge.h"

enum report_style {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_KTAP
};

struct report {
	enum report_style style;
	struct suppressions *suppressions;
	bool strict;
	bool clears; /* the findings have been set aside */
	const struct snapshot *subject;
	/* For "run": the command, and its status as wait() gives it. */
	char **command;
	int wait_status;
};

/* clang-format off */
#define REPORT_SHORT_OPTIONS "JS:s:h"
#define REPORT_OPTIONS						\
	{ "json", no_argument, NULL, 'J' },			\
	{ "ktap", no_argument, NULL, 'K' },			\
	{ "strict", no_argument, NULL, 'T' },			\
	{ "suppressions", required_argument, NULL, 's' },	\
	{ "color", optional_argument, NULL, 'C' },		\
	{ "help", no_argument, NULL, 'h' }
#define REPORT_HELP							\
	"  -J, --json               print JSON\n"			\
	"      --ktap               print KTAP\n"			\
	"      --strict             exit with 3 if anything is not covered\n" \
	"  -S, --suppressions FILE  silence the findings that FILE lists\n" \
	"      --color[=WHEN]       auto, always or never\n"		\
	"  -h, --help               print this help\n"
/* clang-format on */

/* Takes one of those options but 'h'; any other is a usage error. */
void report_option(struct report *report, int option);

/* With --strict, this may change the verdict first. */
void report_print(struct report *report, struct judgement *judgement,
		  const struct snapshot *subject, FILE *out);

#endif
