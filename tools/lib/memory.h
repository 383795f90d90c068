/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that ends the program when it fails, an arena, and arrays. */
#ifndef PERFAUDIT_LIB_MEMORY_H
#define PERFAUDIT_LIB_MEMORY_H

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

/*
 * Scratch memory is never passed to free(). It lasts until the program ends, or
 * until scratch_release() is given a mark that was taken before it was made.
 * A loop that may run for long takes a mark, and releases it in each round.
 */
void *scratch_alloc(size_t count, size_t size);
void *scratch_keep(void *allocated); /* takes it over */
char *scratch(const char *format, ...) PRINTF(1, 2);
size_t scratch_mark(void);
void scratch_release(size_t mark);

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

struct words {
	const char **at;
	size_t count, capacity;
};

void *array_grow(struct array *array, size_t size);
void *scratch_grow(struct array *array, size_t size);
void array_order(struct array *array, size_t size,
		 int (*compare)(const void *, const void *),
		 void (*merge)(void *, const void *));

/* Appends a zeroed element and returns it. The others may move. */
#define array_add(items) \
	((typeof((items).at))array_grow((void *)&(items), sizeof(*(items).at)))

/* The same for an array that lives in scratch memory, and so is not freed. */
#define scratch_add(items)                                  \
	((typeof((items).at))scratch_grow((void *)&(items), \
					  sizeof(*(items).at)))

/* Sorts, and keeps one of equal elements; @merge adds the others to that one. */
#define array_merge(items, compare, merge) \
	array_order((void *)&(items), sizeof(*(items).at), compare, merge)

#define array_sort(items, compare) array_merge(items, compare, NULL)

/* Declares @item, a pointer to each element in turn. */
#define for_each(item, items)                        \
	for (typeof(*(items).at) *item = (items).at; \
	     item && item < (items).at + (items).count; item++)

#endif
