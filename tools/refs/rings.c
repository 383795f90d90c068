// SPDX-License-Identifier: GPL-2.0-only
/* Merges the rings of all CPUs by time. */
#include <limits.h>
#include <string.h>

#include "refs/rings.h"

/* The largest record is a mapping's, with its path. */
#define MAX_RECORD (PATH_MAX + 256)

static uint64_t read_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Copies from @offset bytes into the next record, which may wrap around. */
static void peek(const struct ring *ring, size_t offset, void *to, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t start = (ring->tail + offset) & (ring->page->data_size - 1);
	size_t first = ring->page->data_size - start;

	if (first > size)
		first = size;
	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
}

static void update_next_time(struct ring *ring)
{
	struct perf_event_header header;
	struct sample_id id;

	ring->next_time = UINT64_MAX;
	if (ring->tail == ring->head)
		return;
	peek(ring, 0, &header, sizeof(header));
	peek(ring,
	     header.type == PERF_RECORD_SAMPLE ? sizeof(header) :
						 header.size - sizeof(id),
	     &id, sizeof(id));
	ring->next_time = id.time;
}

/* Returns NULL once every record that is due has been taken. */
static struct ring *oldest_ring(const struct rings *rings)
{
	struct ring *oldest = rings->ring;
	bool any_due = false;

	for (size_t i = 0; i < rings->count; i++) {
		struct ring *ring = &rings->ring[i];

		any_due |= ring->tail < ring->due;
		if (ring->next_time < oldest->next_time)
			oldest = ring;
	}
	return any_due ? oldest : NULL;
}

/*
 * The kernel announces a loss with the next record that fits, and there may
 * be none. A ring that came close to full is therefore taken as a loss.
 */
static void release(struct rings *rings, struct ring *ring)
{
	uint64_t old_tail = ring->page->data_tail;

	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_SEQ_CST);
	if (read_head(ring) - old_tail + MAX_RECORD > ring->page->data_size)
		rings->filled = true;
}

/*
 * The heads cannot be read at one instant, so a put may be visible on one CPU
 * while the get before it is not yet on another. Hence they are read twice:
 * whatever led to a record of the first reading is within the second.
 */
void rings_drain(struct rings *rings, record_fn handle, void *data)
{
	static union {
		struct perf_event_header header;
		uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
	} record;
	struct ring *ring;

	for (size_t i = 0; i < rings->count; i++)
		rings->ring[i].due = read_head(&rings->ring[i]);
	for (size_t i = 0; i < rings->count; i++) {
		rings->ring[i].head = read_head(&rings->ring[i]);
		update_next_time(&rings->ring[i]);
	}

	while ((ring = oldest_ring(rings))) {
		peek(ring, 0, &record, sizeof(record.header));
		peek(ring, 0, &record, record.header.size);
		ring->tail += record.header.size;
		update_next_time(ring);
		handle(&record.header, data);
	}
	for (size_t i = 0; i < rings->count; i++)
		release(rings, &rings->ring[i]);
}
