/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CHECK_PILES_H
#define CHECK_PILES_H

#include "check/leftovers.h"

/* The record of a reading on OBJECT_PILE: what one place left in many runs. */
struct pile {
	struct stray first;
	/* In the @runs that count, and so usually without the warm-up. */
	int64_t count, bytes, runs;
	/* Of its calls, those that are like the first one's. */
	int64_t calls;
};

#endif
