// SPDX-License-Identifier: GPL-2.0-only
/*
 * A count that moved during a call may have been moved by anybody. So each run is
 * only evidence, for or against, and is weighed here.
 */
#include <sys/param.h>

#include "rules/items.h"

/* One run's records of one object. */
struct run {
	struct item *first, *end;
	const struct leftover *note; /* has the count at the run's end; or NULL */
	int64_t net; /* the change during calls, that no live owner explains */
	int64_t held; /* and that which one does */
	int64_t moved; /* all that @net sums up, whatever its sign */
	int64_t last_net; /* of the run before */
	bool is_shared; /* others ran during a part of @net */
};

/* The same over the runs after the first, or over the only one. */
struct course {
	bool is_lasting; /* several runs met the object */
	int64_t runs, net;
	int64_t gain; /* of the count itself, less what live owners hold */
};

/* Steps @run, which starts zeroed. */
static bool next_run(struct item *first, const struct item *end,
		     struct run *run)
{
	struct item *item = run->end ?: first;

	*run = (struct run){ item, .last_net = run->net };
	for (;
	     item < end && item->leftover->round == run->first->leftover->round;
	     item++) {
		if (known(item->leftover->refs_then))
			run->note = item->leftover;
		if (item->state == ITEM_EXPLAINED) {
			run->held += item->leftover->change;
		} else if (item->leftover->change) {
			run->net += item->leftover->change;
			run->moved += llabs(item->leftover->change);
			run->is_shared |= !item->leftover->alone;
		}
	}
	run->end = item;
	return item > run->first;
}

/*
 * An object that lasts was met in the warm-up. One run's own object is met again if
 * its event ends late, as after a delayed fput() or in a daemon. Returns the end of
 * the records without those meetings, unless one of them moved the count.
 */
static const struct item *before_late_meetings(struct item *first,
					       const struct item *end)
{
	struct run own = { 0 };

	if (!first->leftover->round)
		return end;
	next_run(first, end, &own);
	for (const struct item *item = own.end; item < end; item++)
		if (item->leftover->change)
			return end;
	return own.end;
}

/* Counts at the ends of runs are compared, since each has the same puts to come. */
static struct course course_of(struct item *first, const struct item *end)
{
	const struct leftover *oldest = NULL, *newest = NULL;
	int64_t refs = first->leftover->refs, held = 0;
	struct course course = { 0 }, only = { .runs = 1, .gain = refs };
	struct run run = { 0 };
	bool has_holder = false;

	while (next_run(first, end, &run)) {
		only.net += run.net;
		only.gain -= run.held;
		if (oldest) {
			course.runs++;
			course.net += run.net;
			held += run.held;
		}
		oldest = oldest ?: run.note;
		newest = run.note ?: newest;
	}
	/* A process that lives on has its own references. */
	for (const struct item *item = first; item < end && oldest; item++)
		has_holder |= item->process_lives;
	if (has_holder)
		only.gain -= or_zero(oldest->refs_before);
	if (!course.runs)
		return only;
	course.is_lasting = true;
	course.gain = newest->refs_then - oldest->refs_then - held;
	/* It has come back since. */
	if (sign_of(refs - oldest->refs_then - held) != sign_of(course.gain))
		course.gain = 0;
	return course;
}

/* Whether the count moved twice as fast in such calls as others can have moved it. */
static bool outruns_others(const struct run *run, const struct course *course,
			   const struct leftover *leftover)
{
	int64_t others =
		MAX(sign_of(run->net) * (course->gain - course->net), 0);
	int64_t change = MIN(llabs(run->net), llabs(leftover->change));
	int64_t watched = MIN(MAX(leftover->watched, 0), 1000);

	return (double)change * (double)(1000 - watched) >=
	       2 * ((double)others / (double)course->runs + 1) *
		       (double)watched;
}

/*
 * If some calls put half or more of what others got, the rest may be noise from any
 * call of the run, and is not the largest one's. Only a leak leaves the same twice.
 */
static bool is_unsteady_rest(const struct run *run, const struct course *course)
{
	return course->is_lasting && run->is_shared &&
	       run->moved >= 3 * llabs(run->net) && run->net != run->last_net;
}

static int weight_of(const struct run *run, const struct course *course,
		     int64_t gain, const struct item *item)
{
	int sign = sign_of(run->net);

	if (sign * course->gain <= 0 ||
	    2 * sign * course->gain < sign * course->net ||
	    is_unsteady_rest(run, course))
		return WEIGHT_AGAINST;
	if (item->leftover->alone)
		return gain == run->net ? WEIGHT_SURE : WEIGHT_LIKELY;
	return outruns_others(run, course, item->leftover) ? WEIGHT_LIKELY :
							     WEIGHT_AGAINST;
}

/* Of like changes, that of a call which failed or reached a driver is the likelier. */
static int64_t rank_of(const struct item *item, int sign)
{
	const struct leftover *leftover = item->leftover;

	if (item->state == ITEM_EXPLAINED || sign * leftover->change <= 0)
		return 0;
	return 4 * MIN(sign * leftover->change, INT32_MAX) +
	       2 * !!leftover->error + !!leftover->module;
}

/* Leaves the item that stands for the run's change, if there is one. */
static struct item *keep_one(const struct run *run, int sign)
{
	struct item *best = NULL;

	for (struct item *item = run->first; item < run->end; item++)
		if (rank_of(item, sign) > (best ? rank_of(best, sign) : 0))
			best = item;
	for (struct item *item = run->first; item < run->end; item++)
		if (item != best)
			item->state = ITEM_EXPLAINED;
	return best;
}

static void add_move(struct items *items, const struct run *run, int sign)
{
	if (sign)
		*array_add(items->moves) =
			(struct move){ run->first->leftover->taken,
				       run->first->leftover->round, sign };
}

/*
 * A count that stayed the same shows that the change was undone. An object of one
 * run has no earlier count, so only what it still has can be told.
 */
static int suspect_sign(const struct run *run, const struct course *course,
			int64_t gain)
{
	if (!run->note || !gain)
		return 0;
	return course->is_lasting ? sign_of(run->net) :
				    run->net > 0 && gain > 0;
}

void weigh_changes(struct items *items, struct item *first,
		   const struct item *end)
{
	const struct leftover *before = NULL;
	struct run run = { 0 };
	struct course course;

	end = before_late_meetings(first, end);
	course = course_of(first, end);
	while (next_run(first, end, &run)) {
		int64_t gain = course.gain;
		struct item *item;

		if (course.is_lasting && run.note)
			gain = run.note->refs_then - run.held -
			       (before ? before->refs_then :
					 or_zero(run.note->refs_before));
		if (before || !course.is_lasting) {
			add_move(items, &run, sign_of(gain));
			add_move(items, &run, -sign_of(run.net));
		}
		item = keep_one(&run, suspect_sign(&run, &course, gain));
		if (item) {
			item->count = run.net;
			item->is_shared = run.is_shared;
			item->weight = weight_of(&run, &course, gain, item);
		}
		before = run.note ?: before;
	}
}

/* Those that nobody else had a part in come first, and then the small ones. */
static int compare_changes(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return compare_numbers(a->is_shared, b->is_shared) ?:
		       compare_numbers(llabs(a->count), llabs(b->count));
}

/* One batch of RCU callbacks can outweigh all runs, so this is a median. */
int64_t typical_change(const struct item *first, const struct item *end)
{
	ARRAY(struct item) sorted = { 0 };
	size_t unshared = 0;
	int64_t median;

	for (const struct item *item = first; item < end; item++) {
		*array_add(sorted) = *item;
		unshared += !item->is_shared;
	}
	array_sort(sorted, compare_changes);
	median = sorted.count ?
			 sorted.at[((unshared ?: sorted.count) - 1) / 2].count :
			 0;
	free(sorted.at);
	return median;
}

int compare_moves(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	return compare_numbers(a->taken, b->taken)	   ?:
		       compare_numbers(a->round, b->round) ?:
		       compare_numbers(a->sign, b->sign);
}
