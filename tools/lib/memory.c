// SPDX-License-Identifier: GPL-2.0-only
/* Checked allocation, the scratch arena, and growing arrays. */
#include <stdio.h>
#include <string.h>

#include "lib/memory.h"
#include "lib/message.h"

void *must(void *allocated)
{
	if (!allocated)
		fail("out of memory; free some, or raise 'ulimit -v'");
	return allocated;
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size));
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

/* Each piece has an allocation of its own, so that ASan sees a late use. */
static ARRAY(void *) arena;

void *scratch_keep(void *allocated)
{
	return *array_add(arena) = allocated;
}

void *scratch_alloc(size_t count, size_t size)
{
	return scratch_keep(xcalloc(count, size));
}

char *scratch(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return scratch_keep(text);
}

size_t scratch_mark(void)
{
	return arena.count;
}

void scratch_release(size_t mark)
{
	while (arena.count > mark)
		free(arena.at[--arena.count]);
}

void *array_grow(struct array *array, size_t size)
{
	if (array->count == array->capacity) {
		array->capacity += array->capacity / 2 + 8;
		array->at =
			must(reallocarray(array->at, array->capacity, size));
	}
	return memset(array->at + array->count++ * size, 0, size);
}

void *scratch_grow(struct array *array, size_t size)
{
	const void *old = array->at;

	if (array->count == array->capacity) {
		array->capacity = 2 * array->capacity + 8;
		array->at = scratch_alloc(array->capacity, size);
		if (old)
			memcpy(array->at, old, array->count * size);
	}
	return array_grow(array, size);
}

void array_order(struct array *array, size_t size,
		 int (*compare)(const void *, const void *),
		 void (*merge)(void *, const void *))
{
	void *kept = array->at;

	if (!array->count)
		return;
	qsort(array->at, array->count, size, compare);
	if (!merge)
		return;
	for (size_t i = 1; i < array->count; i++) {
		const void *next = array->at + i * size;

		if (compare(kept, next))
			kept = memmove(kept + size, next, size);
		else
			merge(kept, next);
	}
	array->count = (kept - array->at) / size + 1;
}
