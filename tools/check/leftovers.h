/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts what a trace still lists into what has an owner, and what has none. */
#ifndef CHECK_LEFTOVERS_H
#define CHECK_LEFTOVERS_H

#include "check/rule.h"

/* A leftover without an owner. @frames, or NULL, begin with what took it. */
struct stray {
	const struct leftover *leftover;
	const char *frames;
};

struct strays {
	struct stray *at;
	size_t count, capacity;
};

/* The record of a reading on OBJECT_PILE: what one place left in many runs. */
struct pile {
	struct stray first;
	/* In the @runs that count, and so usually without the warm-up. */
	int64_t count, bytes, runs;
	/* Of its calls, those that are like the first one's. */
	int64_t calls;
};

/* Call it after the other rules: what they report is not reported again. */
struct strays find_strays(struct pass *pass);

static inline bool is_memory(const struct leftover *leftover)
{
	return leftover->taken < TAKEN_DESCRIPTOR;
}

/* What the core took in an open. Any event of that task may keep it. */
static inline bool is_core_memory(const struct leftover *leftover,
				  const char *frames)
{
	return is_memory(leftover) && !compare_text(leftover->hook, "open") &&
	       frames && !strchr(frames, '[');
}

/* The trace cannot see its gets and puts, and only notes that a call met it. */
static inline bool is_noted(const struct leftover *leftover)
{
	return leftover->taken == TAKEN_TASK ||
	       leftover->taken == TAKEN_MM_STRUCT ||
	       leftover->taken == TAKEN_CALLCHAIN;
}

#endif
