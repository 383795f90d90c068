// SPDX-License-Identifier: GPL-2.0-only
/* Makes the tables of fields.h, and reads and writes members through them. */
#include <string.h>

#include "snapshot/fields.h"

/* clang-format off */
#define WORDS(set, unknown)	const char *const set##_names[] = { "unknown",
#define WORD(constant, text)	text,
#define END_WORDS		NULL };
#include "schema/expand.h"

#define FIELD_COMM		FIELD_TEXT
#define FIELD_ENUM(set)		FIELD_WORD, set##_names

#define RECORD(kind, ...)	static const struct field kind##_fields[] = {
#define KEY(kind, name, type, presence, help) \
	{ #name, help, offsetof(struct kind, name), presence, FIELD_##type },
#define END_RECORD		};
#include "schema/expand.h"

#define BLANK_INT64(presence)	((presence) == NONZERO ? 0 : ABSENT)
#define BLANK_INT		BLANK_INT64
#define BLANK_FLAG(presence)	0
#define BLANK_ENUM(set)		BLANK_FLAG
#define BLANK_TEXT(presence)	NULL
#define BLANK_COMM		BLANK_TEXT

#define RECORD(kind, ...)	static const struct kind blank_##kind = {
#define KEY(kind, name, type, presence, help)	.name = BLANK_##type(presence),
#define END_RECORD		};
#include "schema/expand.h"

const struct record_kind record_kinds[] = {
#define RECORD(kind, KIND, array, order)				\
	{ #kind, order, kind##_fields, ARRAY_SIZE(kind##_fields),	\
	  sizeof(struct kind), offsetof(struct snapshot, array),	\
	  &blank_##kind },
#include "schema/expand.h"
	{ 0 }
};

/* clang-format on */

const struct record_kind *record_kind_named(const char *name)
{
	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		if (*kind->name == *name && !strcmp(kind->name, name))
			return kind;
	return NULL;
}

const struct field *field_named(const struct record_kind *kind,
				const char *name)
{
	for (size_t i = 0; i < kind->nr_fields; i++)
		if (!strcmp(kind->fields[i].name, name))
			return &kind->fields[i];
	return NULL;
}

struct array *snapshot_array(const struct snapshot *snap,
			     const struct record_kind *kind)
{
	return (void *)snap + kind->offset;
}

int64_t field_number(const struct field *field, const void *record)
{
	const void *member = record + field->offset;

	switch (field->type) {
	case FIELD_INT64:
		return *(const int64_t *)member;
	case FIELD_INT:
	case FIELD_WORD:
		return *(const int *)member;
	case FIELD_FLAG:
		return *(const bool *)member;
	default:
		return ABSENT;
	}
}

const char *field_text(const struct field *field, const void *record)
{
	if (field->type == FIELD_TEXT)
		return *(const char *const *)(record + field->offset);
	if (field->type == FIELD_WORD && field_number(field, record))
		return field->words[field_number(field, record)];
	return NULL;
}

void field_set_number(const struct field *field, void *record, int64_t number)
{
	void *member = record + field->offset;

	if (field->type == FIELD_INT64)
		*(int64_t *)member = number;
	else if (field->type == FIELD_FLAG)
		*(bool *)member = number;
	else
		*(int *)member = (int)number;
}

void field_set_text(const struct field *field, void *record, const char *text)
{
	*(const char **)(record + field->offset) = text;
}

void record_clear(const struct record_kind *kind, void *record)
{
	memcpy(record, kind->blank, kind->size);
}

void record_to_json(struct json_object *to, const struct record_kind *kind,
		    const void *record, bool with_nulls)
{
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field = &kind->fields[i];
		int64_t number = field_number(field, record);
		const char *text = field_text(field, record);

		if (field->type == FIELD_FLAG)
			json_put_flag(to, field->name, number);
		else if (text)
			json_put_text(to, field->name, text);
		else if (field->type != FIELD_WORD && known(number))
			json_put_number(to, field->name, number);
		else if (with_nulls)
			json_put(to, field->name, NULL);
	}
}

int record_write(const char *kind, const void *record, FILE *out)
{
	struct json_object *json = json_new();

	json_put_text(json, "record", kind);
	record_to_json(json, record_kind_named(kind), record, false);
	fprintf(out, "%s\n", json_line(json));
	json_object_put(json);
	return 1;
}
