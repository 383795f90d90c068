// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "output/text.h"
#include "snapshot/fields.h"

const struct record_kind *record_kind_named(const char *name)
{
	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		if (!strcmp(kind->name, name))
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

size_t record_size_max(void)
{
	size_t size = header_kind.size;

	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		size = MAX(size, kind->size);
	return roundup(size, sizeof(int64_t));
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

/* A word that a later module adds reads as unknown, and requires nothing. */
bool field_is_required(const struct field *field, const void *record)
{
	const struct bpf_reference *reference = record;
	const struct operation *operation = record;
	const struct borrowed *loan = record;
	const struct holder *holder = record;
	const struct event *event = record;

	switch (field->presence) {
	case OPTIONAL:
	case IF_LAYOUT:
		return false;
	case ALWAYS:
		return true;
	case IF_INSTALLED:
		return event->state >= STATE_ACTIVE &&
		       event->state <= STATE_DEAD;
	case IF_PROCESS:
		return holder->via == VIA_FD || holder->via == VIA_MAPPING;
	case IF_FD:
		return holder->via == VIA_FD;
	case IF_MAPPING:
		return holder->via == VIA_MAPPING;
	case IF_BPF:
		return holder->via == VIA_BPF_LINK ||
		       holder->via == VIA_BPF_MAP;
	case IF_BPF_MAP:
		return holder->via == VIA_BPF_MAP;
	case UNLESS_DANGLING:
		return !holder->dangling;
	case UNLESS_PINNED:
		return !reference->pin;
	case IF_REFUSED:
		return operation->op == OP_REFUSED;
	case IF_MODULE:
		return loan->what == WHAT_MODULE;
	case UNLESS_MODULE:
		return loan->what == WHAT_TASK || loan->what == WHAT_CGROUP;
	case UNLESS_CGROUP:
		return loan->what == WHAT_MODULE || loan->what == WHAT_TASK;
	}
	return false;
}

void record_clear(const struct record_kind *kind, void *record)
{
	memset(record, 0, kind->size);
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field = &kind->fields[i];

		if ((field->type == FIELD_INT || field->type == FIELD_INT64) &&
		    !field->zero_if_absent)
			field_set_number(field, record, ABSENT);
	}
}

int record_compare(const struct record_kind *kind, size_t nr_keys,
		   const void *a, const void *b)
{
	int order = 0;

	for (size_t i = 0; i < nr_keys && !order; i++) {
		const struct field *key = &kind->fields[i];

		if (key->type == FIELD_TEXT)
			order = compare_text(field_text(key, a),
					     field_text(key, b));
		else
			order = compare_numbers(field_number(key, a),
						field_number(key, b));
	}
	return order;
}
