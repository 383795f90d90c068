// SPDX-License-Identifier: GPL-2.0-only
/* A tree, since other users choose the text and could make hashes collide. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/memory.h"
#include "snapshot/strings.h"

struct strings {
	void *tree;
};

struct strings *strings_new(void)
{
	return xcalloc(1, sizeof(struct strings));
}

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *strings_intern(struct strings *pool, const char *text)
{
	const char **node;

	if (!text)
		return NULL;
	node = tfind(text, &pool->tree, compare);
	if (!node)
		node = must(tsearch(xstrdup(text), &pool->tree, compare));
	return *node;
}

void strings_free(struct strings *pool)
{
	if (pool)
		tdestroy(pool->tree, free);
	free(pool);
}
