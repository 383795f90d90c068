// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "snapshot/fields.h"
#include "snapshot/index.h"

/* By every field, so that the order in the file never shows. */
static int compare_records(const void *a, const void *b, void *argument)
{
	const struct record_kind *kind = argument;

	return record_compare(kind, kind->nr_fields, a, b);
}

static void sort_records(struct array *array, const struct record_kind *kind)
{
	for (size_t i = 1; i < array->count; i++) {
		const void *record = array->at + i * kind->size;

		if (compare_records(record - kind->size, record, (void *)kind) >
		    0) {
			qsort_r(array->at, array->count, kind->size,
				compare_records, (void *)kind);
			return;
		}
	}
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
