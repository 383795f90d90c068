// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most of a line repeats the one before it, and json-c would spend most of its
 * time on that part. So it gets only the values that changed, as one array.
 */
#include <json.h>
#include <string.h>

#include "snapshot/shortcut.h"

#define MAX_CHANGES 64

struct changes {
	struct change {
		struct memo *memo;
		const char *literal;
		size_t length;
	} list[MAX_CHANGES];
	size_t count;
	char array[4096];
	size_t length;
};

/* Where a plain value ends; NULL for escapes, arrays and the like. */
static const char *literal_end(const char *at)
{
	if (*at != '"') {
		while (*at == '-' || (*at >= '0' && *at <= '9') ||
		       (*at >= 'a' && *at <= 'z'))
			at++;
		return at;
	}
	at += 1 + strcspn(at + 1, "\"\\");
	return *at == '"' ? at + 1 : NULL;
}

static bool repeats(const struct memo *memo, const char *at, const char *end)
{
	size_t length = memo->literal_length;

	return length && length < (size_t)(end - at) &&
	       (at[length] == ',' || at[length] == '}') &&
	       !memcmp(at, memo->literal, length);
}

/* Returns where the value at @at ends, or NULL. */
static const char *add_change(struct changes *changes, struct memo *memo,
			      const char *at)
{
	const char *end = literal_end(at);
	size_t length = end ? end - at : 0;

	if (!length || changes->count == MAX_CHANGES ||
	    length + 2 > sizeof(changes->array) - changes->length)
		return NULL;
	changes->array[changes->length++] = changes->count ? ',' : '[';
	memcpy(changes->array + changes->length, at, length);
	changes->length += length;
	changes->list[changes->count++] = (struct change){ memo, at, length };
	return end;
}

static bool apply_change(struct kind_memo *memos, const struct change *change,
			 struct json_object *value, void *record)
{
	struct memo *memo = change->memo;

	if (memo_take(memos, memo, value))
		return false;
	memo_apply(memo, record);
	if (change->length <= sizeof(memo->literal)) {
		memcpy(memo->literal, change->literal, change->length);
		memo->literal_length = change->length;
	}
	return true;
}

static bool apply_changes(struct kind_memo *memos, struct json_tokener *tokener,
			  struct changes *changes, void *record)
{
	struct json_object *values;
	bool good;

	if (!changes->count)
		return true;
	changes->array[changes->length++] = ']';
	json_tokener_reset(tokener);
	values = json_tokener_parse_ex(tokener, changes->array,
				       (int)changes->length);
	good = values;
	for (size_t i = 0; good && i < changes->count; i++)
		good = apply_change(memos, &changes->list[i],
				    json_object_array_get_idx(values, i),
				    record);
	json_object_put(values);
	return good;
}

bool shortcut_fill(struct kind_memo *memos, struct json_tokener *tokener,
		   const char *members, const char *end, void *record)
{
	struct memo **guess = &memos->first;
	const char *at = members;
	struct changes changes;

	changes.count = 0;
	changes.length = 0;
	memos->uses++;
	memcpy(record, memos->blank, memos->kind->size);
	while (at[0] == ',' && at[1] == '"') {
		const char *key = at + 2;
		struct memo *memo;

		at = strchr(key, '"');
		if (!at || at[1] != ':')
			return false;
		memo = memo_find(memos, guess, key, at - key);
		if (!memo || memo->last_use == memos->uses)
			return false;
		memo->last_use = memos->uses;
		guess = &memo->next;
		at += 2;
		if (repeats(memo, at, end)) {
			memo_apply(memo, record);
			at += memo->literal_length;
		} else {
			at = add_change(&changes, memo, at);
			if (!at)
				return false;
		}
	}
	return *at == '}' && at + 1 == end &&
	       apply_changes(memos, tokener, &changes, record);
}
