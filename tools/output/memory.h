/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_OUTPUT_MEMORY_H
#define PERFAUDIT_OUTPUT_MEMORY_H

/* Allocation that ends the program when it fails, and growing arrays. */

#include <stdarg.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Returns @allocated unless it is NULL. */
void *must(void *allocated) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size);
char *xstrdup(const char *text);
char *xvasprintf(const char *format, va_list args) PRINTF(1, 0);
char *xasprintf(const char *format, ...) PRINTF(1, 2);

/* An array starts zeroed and ends with free(array.at). */
#define ARRAY(type)                     \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

/* Any ARRAY(), for code that knows the size of its elements. */
struct array {
	void *at;
	size_t count, capacity;
};

void *array_grow(struct array *array, size_t size);
void array_order(struct array *array, size_t size,
		 int (*compare)(const void *, const void *));

/* Appends a zeroed element and returns it. The others may move. */
#define array_add(items) \
	((typeof((items).at))array_grow((void *)&(items), sizeof(*(items).at)))

#define array_sort(items, compare) \
	array_order((void *)&(items), sizeof(*(items).at), compare)

/* Declares @item, a pointer to each element in turn. */
#define for_each(item, items)                        \
	for (typeof(*(items).at) *item = (items).at; \
	     item && item < (items).at + (items).count; item++)

#endif
