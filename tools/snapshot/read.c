// SPDX-License-Identifier: GPL-2.0-only
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"
#include "snapshot/fields.h"
#include "snapshot/strings.h"

static void fill(struct snapshot *snap, const struct record_kind *kind,
		 void *record, struct json_object *object)
{
	record_clear(kind, record);
	json_object_object_foreach(object, key, value) {
		const struct field *field = field_named(kind, key);
		char *text;

		if (!field || !value)
			continue;
		if (field->type != FIELD_TEXT && field->type != FIELD_WORD) {
			field_set_number(field, record,
					 json_object_get_int64(value));
			continue;
		}
		text = xstrdup(json_object_get_string(value));
		unescape(text);
		if (field->type == FIELD_TEXT)
			field_set_text(field, record,
				       strings_intern(snap->strings, text));
		for (int i = 0; field->words && field->words[i]; i++)
			if (!strcmp(field->words[i], text))
				field_set_number(field, record, i);
		free(text);
	}
}

static int compare_records(const void *a, const void *b, void *kind)
{
	return record_compare(kind, ((struct record_kind *)kind)->nr_keys, a,
			      b);
}

static void link_records(struct snapshot *snap)
{
	for (const struct record_kind *kind = record_kinds; kind->name;
	     kind++) {
		struct array *array = snapshot_array(snap, kind);

		if (array->count)
			qsort_r(array->at, array->count, kind->size,
				compare_records, (void *)kind);
	}
	for_each(holder, snap->holders) {
		struct event *event =
			(void *)snapshot_event(snap, holder->event);

		if (event && !event->nr_holders++)
			event->holders = holder;
	}
	for_each(event, snap->events) {
		struct event *parent =
			(void *)snapshot_event(snap, event->parent);

		if (parent)
			parent->nr_children++;
	}
}

struct snapshot *snapshot_read(FILE *in, const char *name, char **error)
{
	struct snapshot *snap = xcalloc(1, sizeof(*snap));
	bool ended = false;
	char *line = NULL;
	size_t size = 0;

	snap->name = xstrdup(name);
	snap->strings = strings_new();
	while (getline(&line, &size, in) > 0) {
		struct json_object *object = json_tokener_parse(line);
		const char *record = json_object_get_string(json_object_object_get(object, "record")) ?: "";
		const struct record_kind *kind = record_kind_named(record);

		if (kind)
			fill(snap, kind,
			     array_grow(snapshot_array(snap, kind), kind->size),
			     object);
		else if (!strcmp(record, "header"))
			fill(snap, &header_kind, &snap->header, object);
		ended = !strcmp(record, "end");
		json_object_put(object);
	}
	free(line);
	if (!ended) {
		*error = xasprintf("%s: truncated snapshot", printable(name));
		snapshot_free(snap);
		return NULL;
	}
	link_records(snap);
	return snap;
}

void snapshot_free(struct snapshot *snap)
{
	if (!snap)
		return;
	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		free(snapshot_array(snap, kind)->at);
	strings_free(snap->strings);
	free(snap->name);
	free(snap);
}
