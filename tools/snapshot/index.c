// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "output/text.h"
#include "snapshot/fields.h"
#include "snapshot/index.h"

struct records {
	const struct record_kind *kind;
	char *at;
};

/* Records are large, so the sort moves these and seldom looks further. */
struct place {
	int64_t first_field;
	size_t index;
};

static void *record_at(const struct records *records, size_t index)
{
	return records->at + index * records->kind->size;
}

/* By every field, so that the order in the file never shows. */
static int compare_places(const void *left, const void *right, void *argument)
{
	const struct place *a = left, *b = right;
	const struct records *records = argument;

	if (a->first_field != b->first_field)
		return compare_numbers(a->first_field, b->first_field);
	return record_compare(records->kind, records->kind->nr_fields,
			      record_at(records, a->index),
			      record_at(records, b->index));
}

/* Moves each record to its place, going round one cycle at a time. */
static void rearrange(const struct records *records, struct place *places,
		      size_t count)
{
	size_t size = records->kind->size;
	void *spare = xcalloc(1, size);

	for (size_t start = 0; start < count; start++) {
		size_t to = start, from = places[start].index;

		if (from == start)
			continue;
		memcpy(spare, record_at(records, start), size);
		for (; from != start; to = from, from = places[to].index) {
			memcpy(record_at(records, to), record_at(records, from),
			       size);
			places[to].index = to;
		}
		memcpy(record_at(records, to), spare, size);
		places[to].index = to;
	}
	free(spare);
}

static void sort_records(struct array *array, const struct record_kind *kind)
{
	struct place *places = xcalloc(array->count, sizeof(*places));
	struct records records = { kind, array->at };

	for (size_t i = 0; i < array->count; i++)
		places[i] = (struct place){
			field_number(kind->fields, record_at(&records, i)), i
		};
	qsort_r(places, array->count, sizeof(*places), compare_places,
		&records);
	rearrange(&records, places, array->count);
	free(places);
}

void snapshot_index(struct snapshot *snap)
{
	size_t next = 0;

	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		sort_records(snapshot_array(snap, kind), kind);

	for_each(event, snap->events) {
		struct event *parent =
			(struct event *)snapshot_event(snap, event->parent);

		if (parent)
			parent->nr_children++;
		for (; next < snap->holders.count; next++) {
			const struct holder *holder = &snap->holders.at[next];

			if (holder->event > event->id)
				break;
			if (holder->event == event->id && !event->nr_holders++)
				event->holders = holder;
		}
	}
}
