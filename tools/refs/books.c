// SPDX-License-Identifier: GPL-2.0-only
/* Adds settled objects to the totals and to their group. */
#include <stdlib.h>
#include <sys/param.h>

#include "refs/books.h"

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
