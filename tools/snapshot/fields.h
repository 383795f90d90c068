/* SPDX-License-Identifier: GPL-2.0-only */
/* The schema as tables, for code that handles any key of any record. */
#ifndef PERFAUDIT_SNAPSHOT_FIELDS_H
#define PERFAUDIT_SNAPSHOT_FIELDS_H

#include "lib/json.h"
#include "snapshot/snapshot.h"

enum presence {
#define PRESENCE(name, help) name,
#include "schema/expand.h"
};

enum field_type {
	FIELD_INT,
	FIELD_INT64,
	FIELD_FLAG,
	FIELD_TEXT,
	FIELD_WORD
};

struct field {
	const char *name, *help;
	size_t offset;
	enum presence presence;
	enum field_type type;
	const char *const *words; /* of a FIELD_WORD; ends with NULL */
};

struct record_kind {
	const char *name;
	const char *order; /* the keys that its array is sorted by */
	const struct field *fields;
	size_t nr_fields;
	size_t size;
	size_t offset; /* of its array in struct snapshot */
	const void *blank; /* a record with every field absent */
};

extern const struct record_kind record_kinds[]; /* ends with an empty one */

/* Both return NULL for a name that they do not know. */
const struct record_kind *record_kind_named(const char *name);
const struct field *field_named(const struct record_kind *kind,
				const char *name);

struct array *snapshot_array(const struct snapshot *snap,
			     const struct record_kind *kind);

/* Any field but text as a number; text and words as text, or NULL. */
int64_t field_number(const struct field *field, const void *record);
const char *field_text(const struct field *field, const void *record);
void field_set_number(const struct field *field, void *record, int64_t number);
void field_set_text(const struct field *field, void *record, const char *text);

/* Adds the keys to the object @to; those that are absent only @with_nulls. */
void record_to_json(struct json_object *to, const struct record_kind *kind,
		    const void *record, bool with_nulls);

/* Makes every field absent. */
void record_clear(const struct record_kind *kind, void *record);

/* Writes a snapshot's line. Returns 1, the number of lines. */
int record_write(const char *kind, const void *record, FILE *out);

#endif
