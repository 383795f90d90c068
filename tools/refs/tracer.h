/* SPDX-License-Identifier: GPL-2.0-only */
/* Owns the perf events. They all go when this process does, however it ends. */
#ifndef REFS_TRACER_H
#define REFS_TRACER_H

#include "refs/hook.h"
#include "refs/rings.h"

struct tracer {
	struct hook_maps maps;
	struct rings rings;
	/* An epoll descriptor, readable when a ring wants draining. */
	int ready;
};

void tracer_start(struct tracer *tracer, const struct probes *probes,
		  struct count_field counter, size_t ring_bytes);

#endif
