/* SPDX-License-Identifier: GPL-2.0-only */
/* What is left of objects once they are settled: totals, and the uneven. */
#ifndef REFS_BOOKS_H
#define REFS_BOOKS_H

#include "refs/tally.h"

/* Objects from one place that are all off in the same direction. */
struct group {
	struct site *origin;
	bool over_put;
	int64_t objects;
	int64_t references;
	/* What their real counts moved by without a traced call. */
	int64_t unseen;
	int64_t unseen_explains;
	struct tallies tallies;
};

struct books {
	ARRAY(struct group) groups;
	int64_t calls[NR_ROLES];
	int64_t null_calls;
	int64_t objects;
	/* Calls on addresses where no object is known. */
	int64_t strays[NR_ROLES];
	/* Stray puts since the first released object was forgotten. */
	int64_t late_puts;
	/* Objects whose address was reused while they still had references. */
	int64_t vanished;
	/* New objects whose counter did not look like one. */
	int64_t bad_counts;
	/* Objects with unseen references, whose last count could not be read. */
	int64_t unconfirmed;
};

void books_enter(struct books *books, struct site *origin,
		 const struct tallies *tallies, int64_t left, int64_t unseen);

#endif
