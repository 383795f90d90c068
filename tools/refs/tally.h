/* SPDX-License-Identifier: GPL-2.0-only */
/* Call sites, and counts of calls by site. */
#ifndef REFS_TALLY_H
#define REFS_TALLY_H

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

struct site *site_get(const struct probe *probe, struct image *image,
		      uint64_t offset);
struct tally *tally_of(struct tallies *tallies, struct site *site);

#endif
