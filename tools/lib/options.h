/* SPDX-License-Identifier: GPL-2.0-only */
/* One table gives a command its options and its help. */
#ifndef PERFAUDIT_LIB_OPTIONS_H
#define PERFAUDIT_LIB_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/memory.h"

struct option_row {
	const char *name;
	const char *letters; /* the help shows the first */
	const char *argument; /* its name in the help; NULL for a flag */
	const char *help;

	/* Where it goes; set one. */
	bool *flag;
	const char **text;
	int64_t *number; /* from 1 to INT32_MAX */
	struct words *list; /* in scratch memory */
	void (*take)(const char *value); /* is also given an empty one */

	bool once; /* a second @text is a mistake */
};

/* Every command also gets --help. */
struct syntax {
	const char *usage; /* with what the command does */
	const char *examples, *statuses;
	const char *version; /* adds --version */
	bool color; /* adds --color */
	bool runs_command; /* options end at the first operand */
};

/*
 * Returns the operands, which end with NULL. @rows end with an empty one.
 * Exits after --help, --version or a usage error.
 */
char **parse_options(const struct syntax *syntax, const struct option_row *rows,
		     int argc, char **argv);

#endif
