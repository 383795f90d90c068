/* SPDX-License-Identifier: GPL-2.0-only */
/* What a run comes to. */
#ifndef REFS_VERDICT_H
#define REFS_VERDICT_H

#include "output/message.h"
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

struct remark {
	const char *name;
	int64_t count;
	char *text;
};

struct verdict {
	enum status status;
	/* Why it is inconclusive. */
	struct remark doubt;
	ARRAY(struct blame) findings;
	int64_t suppressed;
	ARRAY(struct remark) not_covered;
};

struct verdict verdict_reach(const struct books *books, const struct run *run,
			     const struct names *ignored);
void verdict_free(struct verdict *verdict);

#endif
