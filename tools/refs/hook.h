/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The BPF program behind each uprobe. It lets one event serve every CPU, and
 * reads an object's counter, which the uprobe PMU alone cannot.
 */
#ifndef REFS_HOOK_H
#define REFS_HOOK_H

#include <stdint.h>

#include "refs/probes.h"

/* What a hook writes for one call. */
struct hit {
	uint64_t object;
	uint64_t caller;
	uint64_t stack;
	union {
		int32_t count32;
		int64_t count64;
	};
	uint32_t probe;
	int32_t count_error;
};

struct hook_maps {
	int rings;
	int losses;
};

struct hook_maps hook_maps_create(unsigned int cpus);
void hook_set_ring(const struct hook_maps *maps, uint32_t cpu, int event);
int64_t hook_losses(const struct hook_maps *maps);
int hook_load(const struct hook_maps *maps, uint32_t index, enum role role,
	      struct count_field counter);

#endif
