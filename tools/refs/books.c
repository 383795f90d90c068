// SPDX-License-Identifier: GPL-2.0-only
/* Counts calls by site, and adds settled objects to their group. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "refs/books.h"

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

static struct group *group_of(struct books *books, struct site *origin,
			      bool over_put)
{
	struct group *added;

	for_each(group, books->groups)
		if (group->origin == origin && group->over_put == over_put)
			return group;
	added = array_add(books->groups);
	added->origin = origin;
	added->over_put = over_put;
	return added;
}

/* Enters one object with @left references, negative for puts too many. */
void books_enter(struct books *books, struct site *origin,
		 const struct tallies *tallies, int64_t left, int64_t unseen)
{
	const struct tally *end = tallies->tally + tallies->count;
	int64_t off_by = llabs(left);
	struct group *group;

	if (!left) {
		for (const struct tally *t = tallies->tally; t < end; t++)
			t->site->balanced += t->calls;
		return;
	}

	group = group_of(books, origin, left < 0);
	group->objects++;
	group->references += off_by;
	group->unseen += unseen;
	if (group->over_put ? unseen < 0 : unseen > 0)
		group->unseen_explains += MIN(llabs(unseen), off_by);
	for (const struct tally *t = tallies->tally; t < end; t++) {
		struct tally *sum = tally_of(&group->tallies, t->site);

		sum->calls += t->calls;
		sum->explains += MIN(t->calls, off_by);
	}
}
