/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the BPF ring buffer in which the hooks of all CPUs queue their calls. */
#ifndef REFS_CALLS_H
#define REFS_CALLS_H

#include <stddef.h>
#include <stdint.h>

/* Enough to reach the return address of a small look-up function. */
#define STACK_WORDS 12

/* What a hook writes for one call. */
struct hit {
	/* Read before it took its place, so whatever its task does next is later. */
	uint64_t time;
	uint64_t task; /* the process in the upper half, the thread in the lower */
	uint64_t object;
	uint64_t caller;
	uint64_t stack, frame;
	uint64_t words[STACK_WORDS]; /* at @stack */
	union {
		int32_t count32;
		int64_t count64;
	};
	uint32_t probe;
	int32_t count_error;
};

struct calls {
	unsigned long *consumer;
	const unsigned long *producer;
	const char *data; /* mapped twice in a row, so no record wraps around */
	size_t size;
	unsigned long tail;
	int map;
};

void calls_open(struct calls *calls, int map, size_t size);
unsigned long calls_head(const struct calls *calls);

/* The call at the tail, which must be before the head. */
const struct hit *calls_first(const struct calls *calls);
void calls_drop_first(struct calls *calls);

#endif
