// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/memory.h"
#include "output/message.h"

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

void *array_grow(struct array *array, size_t size)
{
	if (array->count == array->capacity) {
		array->capacity += array->capacity / 2 + 8;
		array->at =
			must(reallocarray(array->at, array->capacity, size));
	}
	return memset(array->at + array->count++ * size, 0, size);
}

void array_order(struct array *array, size_t size,
		 int (*compare)(const void *, const void *))
{
	if (array->count)
		qsort(array->at, array->count, size, compare);
}
