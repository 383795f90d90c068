/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The BPF program behind each uprobe. It lets one event serve every CPU, and
 * reads an object's counter, which the uprobe PMU alone cannot.
 */
#ifndef REFS_HOOK_H
#define REFS_HOOK_H

#include "refs/rings.h"

/* Enough to reach the return address of a small look-up function. */
#define STACK_WORDS 12

/* What a hook writes for one call. */
struct hit {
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

/* Opens the rings too. The events all go with this process, however it ends. */
void hooks_start(struct rings *rings);
int64_t hook_losses(void);

#endif
