/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the gets and puts of one count, and finds those that are left over. */
#ifndef CHECK_TOUCHES_H
#define CHECK_TOUCHES_H

#include "check/history.h"

struct touch {
	size_t window;
	int64_t change;
	const char *frames;
};

struct touches {
	struct touch *at;
	size_t count, capacity;
};

/*
 * Adds "taken in" or "put in" for @breach, unless that would be a guess. @birth
 * stands for the references that the object had before @seen began; its frames
 * are NULL if it had some of unknown origin, and it is NULL if it had none.
 */
void touches_blame(const struct history *history, const struct breach *breach,
		   const struct touches *seen, const struct touch *birth,
		   struct json_object *finding);

#endif
