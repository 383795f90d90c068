/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run comes to. */
#ifndef REFS_VERDICT_H
#define REFS_VERDICT_H

#include "lib/message.h"
#include "refs/blame.h"

/* How the run went, apart from the calls. */
struct run {
	char **argv;
	/* As wait(2) gives it. */
	int status;
	int64_t processes;
	int64_t lost_calls;
	bool ring_filled;
	bool abandoned;
	bool counted;
	const char *inlined_get, *inlined_put;
};

/* Why a run is inconclusive: a stable name, and words. */
struct reason {
	const char *name, *text;
};

struct verdict {
	enum status status;
	struct reason reason;
	ARRAY(struct blame) findings;
	int64_t suppressed;
	struct json_object *not_covered;
};

struct verdict verdict_reach(const struct books *books, const struct run *run,
			     const struct words *ignored);

#endif
