// SPDX-License-Identifier: GPL-2.0-only
/* A put does not say which get it answers, so this goes by calls and stacks. */
#include <limits.h>

#include "check/touches.h"

#define STACKS_SHOWN 3
#define FRAMES_COMPARED 3
/* Frames between a get and the put that the same function makes for it. */
#define SAME_FUNCTION 3

static const char *next_frame(const char *frames)
{
	const char *end = strchr(frames, ';');

	return end ? end + 1 : NULL;
}

/* How many frames the two have below the innermost function that they share. */
static int distance(const char *a, const char *frames)
{
	int least = INT_MAX;

	for (int i = 0; a; a = next_frame(a), i++) {
		size_t length = strcspn(a, "+;") + 1;
		int sum = i;

		for (const char *b = frames; b && sum < least;
		     b = next_frame(b), sum++)
			if (!strncmp(a, b, length))
				least = sum;
	}
	return least;
}

/* A put answers the closest get before it, if that is within @reach frames. */
static void pair_off(struct touch *first, struct touch *end, int reach)
{
	for (struct touch *put = first; put < end; put++) {
		struct touch *closest = NULL;
		int least = reach;

		for (struct touch *get = first; put->change < 0 && get < put;
		     get++) {
			int apart;

			if (get->change <= 0)
				continue;
			apart = distance(get->frames, put->frames);
			if (apart <= least) {
				least = apart;
				closest = get;
			}
		}
		if (closest) {
			closest->change = 0;
			put->change = 0;
		}
	}
}

static bool begin_alike(const char *a, const char *b)
{
	const char *end = a;

	for (int i = 0; i < FRAMES_COMPARED && end; i++)
		end = next_frame(end);
	return end ? !strncmp(a, b, end - a) : !compare_text(a, b);
}

static void suspect(struct touches *suspects, const struct touch *touch)
{
	for_each(known, *suspects)
		if (begin_alike(known->frames, touch->frames))
			return;
	*scratch_add(*suspects) = *touch;
}

/* Whether an event that @window made was gone after @breach. */
static bool lost_event_of(const struct history *history,
			  const struct breach *breach, size_t window)
{
	for_each(life, history->lives)
		if (life->object == OBJECT_EVENT && life->born == window &&
		    life->last_seen + 1 >= breach->first &&
		    life->last_seen < breach->last)
			return true;
	return false;
}

static bool is_in_module(const struct touch *touch)
{
	return strchr(touch->frames, '[');
}

/* The core puts what the core took, and a driver what the driver took. */
static void drop_answered_side(struct touches *gets, const struct touch *first,
			       const struct touch *end)
{
	int64_t left[2] = { 0 };
	size_t kept = 0;

	for_each(get, *gets)
		left[is_in_module(get)]++;
	if (!left[false] || !left[true])
		return;
	for (const struct touch *put = first; put < end; put++)
		left[is_in_module(put)] -= put->change < 0;
	for_each(get, *gets)
		if (left[is_in_module(get)] > 0)
			gets->at[kept++] = *get;
	gets->count = kept;
}

/*
 * A holder went and left its reference, which an earlier call took. If events
 * went, that is one of the calls that made them.
 */
static struct touches earlier_gets(const struct history *history,
				   const struct breach *breach,
				   struct touch *first, struct touch *end)
{
	struct touches all = { 0 }, of_events = { 0 };

	for (struct touch *next = first; first < end; first = next) {
		bool lost = lost_event_of(history, breach, first->window);

		while (next < end && next->window == first->window)
			next++;
		pair_off(first, next, INT_MAX);
		for (; first < next; first++) {
			if (first->change > 0)
				*scratch_add(all) = *first;
			if (first->change > 0 && lost)
				*scratch_add(of_events) = *first;
		}
	}
	return of_events.count ? of_events : all;
}

static bool birth_matters(const struct history *history,
			  const struct breach *breach,
			  const struct touch *birth, size_t other_gets)
{
	if (!birth)
		return false;
	if (!breach->count.key || !other_gets)
		return true;
	/* An event keeps its own first reference until it counts as leaked. */
	return breach->count.object != OBJECT_EVENT &&
	       lost_event_of(history, breach, birth->window);
}

static void print_suspects(const struct history *history,
			   const struct touches *suspects, bool are_puts,
			   struct json_object *finding)
{
	if (suspects->count > STACKS_SHOWN)
		return;
	for_each(touch, *suspects) {
		struct culprit culprit = history_call(history, touch->window);

		culprit.frames = touch->frames;
		culprit.candidate = suspects->count > 1;
		blame_stack(finding, &culprit, are_puts);
	}
}

void touches_blame(const struct history *history, const struct breach *breach,
		   const struct touches *seen, const struct touch *birth,
		   struct json_object *finding)
{
	struct touch *all = scratch_alloc(seen->count, sizeof(*all));
	struct touch *first = all, *end = all;
	struct touches suspects = { 0 }, gets;
	int sign = sign_of(breach->amount);
	int64_t holders = -breach->amount;
	bool one_left;

	for_each(touch, *seen) {
		if (touch->window > breach->last)
			break;
		*end++ = *touch;
		if (touch->window < breach->first)
			first = end;
		else
			holders += touch->change;
	}
	one_left = sign > 0 && (holders < 0 || !breach->count.key);
	pair_off(first, end, one_left ? SAME_FUNCTION : INT_MAX);
	for (const struct touch *touch = first; touch < end; touch++)
		if (sign_of(touch->change) == sign)
			suspect(&suspects, touch);
	if (one_left) {
		gets = earlier_gets(history, breach, all, first);
		drop_answered_side(&gets, first, end);
		for_each(get, gets)
			suspect(&suspects, get);
		if (birth_matters(history, breach, birth, suspects.count)) {
			if (!birth->frames)
				return;
			suspect(&suspects, birth);
		}
	}
	print_suspects(history, &suspects, sign < 0, finding);
}
