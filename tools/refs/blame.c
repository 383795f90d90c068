// SPDX-License-Identifier: GPL-2.0-only
/* Weighs the callers of a group of uneven objects. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/text.h"
#include "refs/blame.h"

static struct location locate(const struct site *site)
{
	if (!site->image)
		return (struct location){};
	return image_locate_call(site->image, site->offset);
}

static const char *name_of(const struct site *site,
			   const struct location *location)
{
	if (location->function || !site->image)
		return location->function ?: "[unknown]";
	return scratch("%s+0x%" PRIx64, basename(image_path(site->image)),
		       site->offset);
}

/* Copies of an inlined function are one caller only within one function. */
static struct caller *caller_of(struct blame *blame, const struct site *site,
				const struct location *location)
{
	const char *name = name_of(site, location);
	struct caller *added;

	for_each(caller, blame->callers)
		if (caller->image == site->image &&
		    caller->inlined_in == location->inlined_in &&
		    !strcmp(caller->name, name))
			return caller;
	added = scratch_add(blame->callers);
	added->name = name;
	added->image = site->image;
	added->inlined_in = location->inlined_in;
	return added;
}

static void add_site(struct blame *blame, const struct tally *tally)
{
	struct location location = locate(tally->site);
	struct caller *caller = caller_of(blame, tally->site, &location);

	*scratch_add(caller->sites) = (struct caller_site){ tally, location };
}

/*
 * A function that puts what it gets is even, and explains nothing. Of those
 * that could explain equally much, the one whose calls work out least often,
 * on these objects or on sound ones, is the likeliest.
 */
static void weigh(struct caller *caller, const struct group *group)
{
	int64_t surplus = 0, sound_surplus = 0, explains = 0;

	for_each(site, caller->sites) {
		const struct tally *tally = site->tally;
		enum role role = tally->site->probe->role;
		int sign = (role == ROLE_PUT) == group->over_put ? 1 : -1;

		*(role == ROLE_PUT ? &caller->puts : &caller->gets) +=
			tally->calls;
		caller->creates |= role == ROLE_NEW;
		surplus += sign * tally->calls;
		sound_surplus += sign * tally->site->balanced;
		if (sign > 0)
			explains += tally->explains;
	}
	explains = MIN(explains, group->references);
	caller->explains = MAX(MIN(explains, surplus), 0);
	caller->matched = MAX(surplus - caller->explains, 0) +
			  MAX(sound_surplus, 0);
}

static void add_unseen(struct blame *blame)
{
	const struct group *group = blame->group;
	struct caller *caller = scratch_add(blame->callers);

	caller->gets = MAX(group->unseen, 0);
	caller->puts = MAX(-group->unseen, 0);
	caller->explains = group->unseen_explains;
	caller->matched = MAX(llabs(group->unseen) - caller->explains, 0);
}

static int compare_callers(const void *a, const void *b)
{
	const struct caller *x = a, *y = b;
	int order = compare_numbers(y->explains, x->explains);

	order = order ?: compare_numbers(x->matched, y->matched);
	order = order ?: compare_numbers(x->creates, y->creates);
	return order ?: compare_text(x->name, y->name);
}

struct blame blame_group(const struct group *group)
{
	const struct tallies *tallies = &group->tallies;
	struct blame blame = {
		.group = group,
		.created_at = locate(group->origin),
	};

	blame.creator = name_of(group->origin, &blame.created_at);
	for (unsigned int i = 0; i < tallies->count; i++)
		add_site(&blame, &tallies->tally[i]);
	for_each(caller, blame.callers)
		weigh(caller, group);
	if (group->unseen)
		add_unseen(&blame);
	array_sort(blame.callers, compare_callers);
	return blame;
}
