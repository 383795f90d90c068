/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_MEMO_H
#define PERFAUDIT_SNAPSHOT_MEMO_H

/*
 * Neighbouring records have mostly the same keys, in the same order, with the
 * same values. So each key remembers what followed it and what it last held.
 */

#include <json_object.h>

#include "snapshot/fields.h"

struct memo {
	const struct field *field;
	size_t name_length;
	struct memo *next;

	int64_t number;
	const char *text;
	/* How that value was written; kept by the shortcut alone. */
	size_t literal_length;
	char literal[256];
	unsigned long last_use;
};

struct kind_memo {
	const struct record_kind *kind;
	struct strings *strings;
	void *blank; /* a record with every field absent */
	struct memo *first, *fields;
	unsigned long uses;
};

void kind_memo_init(struct kind_memo *memos, const struct record_kind *kind,
		    struct strings *strings);
void kind_memo_free(struct kind_memo *memos);

/* The memo of a key, or NULL. It is looked for, and left, in @guess. */
struct memo *memo_find(struct kind_memo *memos, struct memo **guess,
		       const char *key, size_t length);

/* Remembers @value. Returns NULL, or what it should have been. */
const char *memo_take(struct kind_memo *memos, struct memo *memo,
		      struct json_object *value);

/* Writes the remembered value into @record. */
void memo_apply(const struct memo *memo, void *record);

#endif
