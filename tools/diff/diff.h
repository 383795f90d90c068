/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_DIFF_DIFF_H
#define PERFAUDIT_DIFF_DIFF_H

#include "diff/digest.h"

enum side {
	OLD,
	NEW
};

/* How one value moved in a group. */
struct drift {
	int64_t total[2];
	int64_t changed; /* objects in which it changed */
	int64_t each[2]; /* what they all went from and to, unless mixed */
	bool mixed;
};

struct group {
	struct label label;
	int pid; /* ABSENT unless all that differ have the same */
	int64_t count[2], appeared, vanished, changed;
	struct drift drifts[MAX_VALUES];
};

/* One object in both snapshots; it may be missing from either. */
struct pair {
	const struct item *items[2];
};

struct negative {
	struct pair pair;
	int value;
};

struct diff {
	const struct digest *digests[2];
	bool by_totals; /* ids mean nothing from one to the other */
	ARRAY(struct group *) groups; /* those that differ */
	ARRAY(struct pair) pairs; /* those that differ; none if by totals */
	ARRAY(struct negative) negatives; /* balances below zero in NEW */
};

void diff_make(struct diff *diff, const struct digest *old,
	       const struct digest *new);
void diff_free(struct diff *diff);

/* A group of just this pair. */
struct group pair_group(const struct pair *pair);

/* The object as last seen. */
static inline const struct item *pair_item(const struct pair *pair)
{
	return pair->items[NEW] ?: pair->items[OLD];
}

/* Whether the report gives the totals of a group's value. */
bool total_differs(const struct diff *diff, const struct group *group,
		   int value);

void diff_print(const struct diff *diff, bool detail);
void diff_print_json(const struct diff *diff, bool detail);

#endif
