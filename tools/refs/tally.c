// SPDX-License-Identifier: GPL-2.0-only
/* One record per call site, and counts of calls. */
#include <search.h>
#include <stdlib.h>

#include "output/memory.h"
#include "refs/tally.h"

static void *sites;

static int compare_sites(const void *a, const void *b)
{
	const struct site *x = a, *y = b;

	if (x->offset != y->offset)
		return x->offset < y->offset ? -1 : 1;
	if (x->probe != y->probe)
		return x->probe < y->probe ? -1 : 1;
	return (x->image > y->image) - (x->image < y->image);
}

struct site *site_get(const struct probe *probe, struct image *image,
		      uint64_t offset)
{
	const struct site key = { probe, image, offset, 0 };
	struct site **found = tfind(&key, &sites, compare_sites);
	struct site *site;

	if (found)
		return *found;
	site = xcalloc(1, sizeof(*site));
	*site = key;
	must(tsearch(site, &sites, compare_sites));
	return site;
}

struct tally *tally_of(struct tallies *tallies, struct site *site)
{
	for (unsigned int i = 0; i < tallies->count; i++)
		if (tallies->tally[i].site == site)
			return &tallies->tally[i];

	tallies->tally = must(reallocarray(tallies->tally, tallies->count + 1,
					   sizeof(*tallies->tally)));
	tallies->tally[tallies->count] = (struct tally){ .site = site };
	return &tallies->tally[tallies->count++];
}
