/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls by site, and what is left of settled objects: totals, and the uneven. */
#ifndef REFS_BOOKS_H
#define REFS_BOOKS_H

#include "refs/image.h"
#include "refs/probes.h"

/* A place that calls a traced function; the same in every process. */
struct site {
	const struct probe *probe;
	/* NULL if the caller is in no file. */
	struct image *image;
	uint64_t offset;
	/* Its calls on objects that came out even. */
	int64_t balanced;
};

struct tally {
	struct site *site;
	int64_t calls;
	/* How many of a group's unmatched references these could account for. */
	int64_t explains;
};

/* Every object has one, so it has none of an ARRAY()'s spare room. */
struct tallies {
	struct tally *tally;
	unsigned int count;
};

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

struct site *site_get(const struct probe *probe, struct image *image,
		      uint64_t offset);
struct tally *tally_of(struct tallies *tallies, struct site *site);
void books_enter(struct books *books, struct site *origin,
		 const struct tallies *tallies, int64_t left, int64_t unseen);

#endif
