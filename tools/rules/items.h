/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a trace still lists has three ends. It is explained by the owner for which
 * it was taken, while that one lives; or it grows, and is a finding; or the report
 * lists it with its figures.
 */
#ifndef RULES_ITEMS_H
#define RULES_ITEMS_H

#include "rules/rule.h"

enum item_state {
	ITEM_EXPLAINED, /* its owner lives, or the object's count shows a put */
	ITEM_KEPT,
	ITEM_UNPROVEN, /* one get cannot show in a count that others hold too */
	ITEM_BLURRED, /* others have moved the count, so it cannot tell */
};

/*
 * What one run says of a watched count. If a run that is only likely comes about
 * by chance one time in five, a site reaches the proof less than once in 10^10.
 */
enum weight {
	WEIGHT_AGAINST = -2, /* it moved, but not with the site's calls */
	WEIGHT_LIKELY = 1,
	WEIGHT_SURE =
		6, /* nothing else ran, and the count kept just that change */
	WEIGHT_OF_PROOF = 16,
};

/*
 * A leftover record. @stack begins with the function that asked. @count is below
 * 0 for puts, and only a watched count has a @weight.
 */
struct item {
	const struct leftover *leftover;
	struct backtrace stack;
	enum item_state state;
	int64_t count;
	enum weight weight;
	bool is_shared; /* others may have had a part in @count */
	bool process_lives; /* the caller, or its event's target */
};

/* In this round, a count of this kind moved for good, or against a call's change. */
struct move {
	enum taken taken;
	int round, sign;
};

struct items {
	struct item *at;
	size_t count, capacity;
	ARRAY(struct move) moves; /* sorted */
};

/* The record of a reading on OBJECT_SITE: what one site, or stack, left, in all runs. */
struct site {
	struct item first;
	/* Of the @runs that count, and so usually without the warm-up. */
	int64_t count, bytes, runs, runs_that_left;
	/* Of its calls, those that are like the first one's. */
	int64_t calls;
	/* For which the warm-up took the same; or ABSENT. */
	int64_t warm_up_event;
};

/* One for each leftover. Call it after the other rules, whose findings are owners. */
struct items find_owners(const struct pass *pass);
/* Asks the objects' own counts whether the kept references are still there. */
void confirm_references(struct items *items);
/* For the records of one watched object, by round. One of each run may remain. */
void weigh_changes(struct items *items, struct item *first,
		   const struct item *end);
/* For the items of one site: the @count that stands in for a shared one. */
int64_t typical_change(const struct item *first, const struct item *end);
int compare_moves(const void *left, const void *right);

static inline int64_t site_id(const struct site *site)
{
	return id_of_name(backtrace_text(site->first.stack));
}

static inline bool is_memory(const struct leftover *leftover)
{
	return leftover->taken < TAKEN_DESCRIPTOR;
}

/* The trace did not see its gets and puts, but what its count did during calls. */
static inline bool is_watched(const struct leftover *leftover)
{
	return known(leftover->change);
}

#endif
