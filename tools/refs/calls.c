// SPDX-License-Identifier: GPL-2.0-only
/* The layout is the one that BPF_MAP_TYPE_RINGBUF has for user space. */
#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/message.h"
#include "refs/calls.h"

#define PAUSE_US 50

void calls_open(struct calls *calls, int map, size_t size)
{
	size_t page = getpagesize();
	void *ours =
		mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	char *theirs = mmap(NULL, page + 2 * size, PROT_READ, MAP_SHARED, map,
			    (off_t)page);

	if (ours == MAP_FAILED || theirs == MAP_FAILED)
		fail("cannot map %zu KiB for the calls: %s; try a smaller --buffer-kb",
		     size >> 10, strerror(errno));
	*calls = (struct calls){ ours, (void *)theirs, theirs + page, size, 0,
				 map };
}

unsigned long calls_head(const struct calls *calls)
{
	return __atomic_load_n(calls->producer, __ATOMIC_ACQUIRE);
}

const struct hit *calls_first(const struct calls *calls)
{
	const char *record = calls->data + (calls->tail & (calls->size - 1));

	/* Its hook is still writing, and may be waiting for our CPU. */
	while (__atomic_load_n((const uint32_t *)record, __ATOMIC_ACQUIRE) &
	       BPF_RINGBUF_BUSY_BIT)
		usleep(PAUSE_US);
	return (const struct hit *)(record + BPF_RINGBUF_HDR_SZ);
}

void calls_drop_first(struct calls *calls)
{
	calls->tail += BPF_RINGBUF_HDR_SZ + sizeof(struct hit);
	__atomic_store_n(calls->consumer, calls->tail, __ATOMIC_RELEASE);
}
