// SPDX-License-Identifier: GPL-2.0-only
/* A tree, since other users choose the text and could make hashes collide. */
#include <search.h>
#include <string.h>

#include "lib/memory.h"
#include "snapshot/strings.h"

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *strings_intern(void **pool, const char *text)
{
	const char **node;

	if (!text)
		return NULL;
	node = tfind(text, pool, compare);
	if (!node)
		node = must(tsearch(xstrdup(text), pool, compare));
	return *node;
}
