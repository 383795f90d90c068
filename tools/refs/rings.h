/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads one perf ring buffer per CPU as a single stream, in causal order. */
#ifndef REFS_RINGS_H
#define REFS_RINGS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
};

struct rings {
	struct ring *ring;
	size_t count;
	bool filled;
};

typedef void (*record_fn)(const struct perf_event_header *record, void *data);

void rings_drain(struct rings *rings, record_fn handle, void *data);

#endif
