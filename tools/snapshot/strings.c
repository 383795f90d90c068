// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "output/memory.h"
#include "snapshot/strings.h"

/* A tree, since other users choose the text and could make hashes collide. */
struct strings {
	void *tree;
	pthread_mutex_t lock;
};

struct strings *strings_new(void)
{
	struct strings *pool = xcalloc(1, sizeof(*pool));

	pthread_mutex_init(&pool->lock, NULL);
	return pool;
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
	pthread_mutex_lock(&pool->lock);
	node = tfind(text, &pool->tree, compare);
	if (!node)
		node = must(tsearch(xstrdup(text), &pool->tree, compare));
	text = *node;
	pthread_mutex_unlock(&pool->lock);
	return text;
}

void strings_free(struct strings *pool)
{
	if (pool)
		tdestroy(pool->tree, free);
	free(pool);
}
