/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads one perf ring buffer per CPU as a single stream, in causal order. */
#ifndef REFS_RINGS_H
#define REFS_RINGS_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "refs/spec.h"

/* Samples start with these, and every other record ends with them. */
#define RING_SAMPLE_ID (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

struct sample_id {
	uint32_t pid, tid;
	uint64_t time;
};

struct ring {
	struct perf_event_mmap_page *page;
	uint64_t due, head, tail;
	uint64_t next_time;
	int event;
};

struct rings {
	ARRAY(struct ring) all;
	bool filled;
};

int open_event(struct perf_event_attr *attr, int cpu);
/* Returns the ring's event, or -1 if this one of the @cpus is offline. */
int rings_add(struct rings *rings, int cpu, int cpus);
void rings_drain(struct rings *rings,
		 void (*handle)(const struct perf_event_header *record));

#endif
