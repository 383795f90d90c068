// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "compat/memory.h"
#include "peek.h"

/* A stale pointer may lead to a device, for which a read is a command. */
static bool is_readable(const void *from, size_t size)
{
	size_t at;

	/* A member of NULL or of the tombstone is readable on s390. */
	if ((unsigned long)from < SZ_64K)
		return false;
	for (at = 0; at < size; at += PAGE_SIZE - offset_in_page(from + at))
		if (!pa_is_ram(from + at))
			return false;
	return true;
}

/* Racy, freed and uninitialised bytes are all expected here. */
bool pa_peek_bytes(void *to, const void *from, size_t size)
{
	bool copied;

	pa_kmsan_pause();
	copied = is_readable(from, size) &&
		 !data_race(copy_from_kernel_nofault(to, from, size));
	pa_kmsan_resume();
	if (!copied)
		memset(to, 0, size);
	pa_kmsan_accept(to, size);
	return copied;
}

u64 pa_peek_scalar(const void *from, size_t size)
{
	union {
		u8 byte;
		u16 half;
		u32 word;
		u64 whole;
	} value;

	pa_peek_bytes(&value, from, size);
	switch (size) {
	case sizeof(u8):
		return value.byte;
	case sizeof(u16):
		return value.half;
	case sizeof(u32):
		return value.word;
	default:
		return value.whole;
	}
}

/* Copies in steps that stop at a page's end: the next one may be unmapped. */
char *pa_peek_string(char *to, size_t size, const char *from)
{
	size_t done, step;

	for (done = 0; done < size - 1; done += step) {
		step = min3(size - 1 - done, (size_t)16,
			    (size_t)(PAGE_SIZE - offset_in_page(from + done)));
		pa_peek_bytes(to + done, from + done, step);
		if (strnlen(to + done, step) < step)
			return to;
	}
	to[done] = '\0';
	return to;
}

/*
 * Whether a 32-bit reference count is above zero, in an object that may have
 * been freed. The slab and KASAN keep a link in those, at times just where the
 * count was. In a live object, padding or a flag shares the count's word.
 */
bool pa_is_counted(const void *counter)
{
	const void *neighbour = (void *)((uintptr_t)counter ^ sizeof(int));
	int count = pa_peek_int(counter);

	return count > 0 && count < SZ_16M &&
	       (unsigned int)pa_peek_int(neighbour) <= 1;
}

/* Whether the neighbours of @head point back at it, as in any list at rest. */
bool pa_list_is_sound(const struct list_head *head)
{
	struct list_head ends;

	return pa_copy(&ends, head) && pa_peek(ends.next->prev) == head &&
	       pa_peek(ends.prev->next) == head;
}
