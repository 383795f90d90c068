/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_QUERY_CAUSES_H
#define PERFAUDIT_QUERY_CAUSES_H

#include "snapshot/snapshot.h"

/* The check that refused a call, with its figures, and what would pass. */
struct cause {
	const char *name; /* released; NULL if the cause cannot be told */
	const char *text, *remedy;
};

/* The texts are scratch. */
struct cause cause_of(const struct snapshot *snap, const struct refusal *call);

#endif
