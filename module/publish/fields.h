/* SPDX-License-Identifier: GPL-2.0-only */
/* One table of fields per kind of record drives both the tables and the JSON. */
#ifndef PERFAUDIT_PUBLISH_FIELDS_H
#define PERFAUDIT_PUBLISH_FIELDS_H

#include <linux/seq_file.h>

#include "records.h"

/* Every field takes at least a word. */
#define PA_MAX_FIELDS (sizeof(union pa_any_record) / sizeof(s64))

enum pa_presence {
#define PRESENCE(name, help) PA_##name,
#include "schema/expand.h"
};

enum pa_field_type {
	PA_FIELD_INT64,
	PA_FIELD_FLAG,
	PA_FIELD_TEXT, /* NULL and "" are absent too */
	PA_FIELD_COMM,
	PA_FIELD_WORD, /* 0 is absent too */
};

struct pa_field {
	const char *name;
	const char *json_key; /* with the punctuation around it */
	unsigned int json_key_length;
	unsigned int offset;
	enum pa_presence presence;
	enum pa_field_type type;
	const char *const *words; /* of a PA_FIELD_WORD */
};

struct pa_layout {
	const char *name;
	const struct pa_field *fields; /* up to one with no name */
};

extern const struct pa_layout pa_layouts[PA_RECORDS];

void pa_print_json(struct seq_file *out, enum pa_record kind, const void *row);
void pa_measure_row(enum pa_record kind, const void *row, u16 *widths);
void pa_keep_columns(enum pa_record kind, const char *names, u16 *widths);
void pa_print_row(struct seq_file *out, enum pa_record kind, const void *row,
		  const u16 *widths);
void pa_print_pairs(struct seq_file *out, enum pa_record kind, const void *row);

#endif
