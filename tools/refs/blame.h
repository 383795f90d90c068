/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts a group's calls by calling function, the likeliest first. */
#ifndef REFS_BLAME_H
#define REFS_BLAME_H

#include "refs/books.h"

struct caller_site {
	const struct tally *tally;
	struct location location;
};

struct caller {
	/* NULL stands for the code that moved the count without a traced call. */
	const char *name;
	const char *inlined_in;
	const struct image *image;
	ARRAY(struct caller_site) sites;
	/* A new counts as a get. */
	int64_t gets, puts;
	/* How many of the unmatched references it could account for. */
	int64_t explains;
	/* Its like calls that were matched elsewhere: they make it less likely. */
	int64_t matched;
	bool creates;
};

struct blame {
	const struct group *group;
	const char *creator;
	struct location created_at;
	ARRAY(struct caller) callers;
};

/* The result is in scratch memory. */
struct blame blame_group(const struct group *group);

#endif
