/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_FIELDS_H
#define PERFAUDIT_SNAPSHOT_FIELDS_H

/* The tables that tie the format's keys to the members in records.h. */

#include "snapshot/snapshot.h"

enum field_type {
	FIELD_INT,
	FIELD_INT64,
	FIELD_FLAG,
	FIELD_TEXT,
	FIELD_WORD
};

/*
 * When every module of format 1 writes a key. A key that is added later is
 * OPTIONAL, since older snapshots lack it.
 */
enum presence {
	OPTIONAL,
	ALWAYS,
	IF_INSTALLED,
	IF_LAYOUT, /* the snapshot has the feature buffer_layout */
	IF_PROCESS,
	IF_FD,
	IF_MAPPING,
	IF_BPF,
	IF_BPF_MAP,
	UNLESS_DANGLING,
	UNLESS_PINNED,
	IF_REFUSED,
	IF_MODULE,
	UNLESS_MODULE,
	UNLESS_CGROUP,
};

struct field {
	const char *name;
	const char *const *words; /* of a FIELD_WORD; ends with NULL */
	size_t offset;
	enum field_type type;
	bool zero_if_absent;
	enum presence presence;
};

struct record_kind {
	const char *name;
	const struct field *fields;
	size_t nr_fields;
	size_t size;
	size_t offset; /* of its array in struct snapshot */
};

extern const struct record_kind header_kind;
extern const struct record_kind record_kinds[]; /* ends with an empty one */

/* Both return NULL for a name that they do not know. */
const struct record_kind *record_kind_named(const char *name);
const struct field *field_named(const struct record_kind *kind,
				const char *name);

size_t record_size_max(void);
struct array *snapshot_array(const struct snapshot *snap,
			     const struct record_kind *kind);

/* Any field but text as a number; text and words as text, or NULL. */
int64_t field_number(const struct field *field, const void *record);
const char *field_text(const struct field *field, const void *record);
void field_set_number(const struct field *field, void *record, int64_t number);
void field_set_text(const struct field *field, void *record, const char *text);

/* Whether @record must have the key, whatever the snapshot's features. */
bool field_is_required(const struct field *field, const void *record);

/* Makes every field absent. */
void record_clear(const struct record_kind *kind, void *record);

/* Orders two records by their first @nr_keys fields. */
int record_compare(const struct record_kind *kind, size_t nr_keys,
		   const void *a, const void *b);

#endif
