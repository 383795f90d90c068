/* SPDX-License-Identifier: GPL-2.0-only */
/* One table of fields per kind of record drives both the tables and the JSON. */
#ifndef PERFAUDIT_PUBLISH_FIELDS_H
#define PERFAUDIT_PUBLISH_FIELDS_H

#include <linux/seq_file.h>

#include "records.h"

#define PA_MAX_FIELDS 48
#define PA_KEY_SIZE 24

enum pa_type {
	PA_NUMBER,
	PA_SPARSE, /* a number that JSON leaves out when it is 0 */
	PA_BOOLEAN,
	PA_MARK, /* a boolean that JSON leaves out when it is false */
	PA_TEXT, /* NULL and "" are absent too */
	PA_COMM,
};

/**
 * struct pa_field - one key of a record
 * @key: as it stands in JSON, with the punctuation around it
 * @key_length: of all that
 * @offset: of the member
 * @type: an enum pa_type
 */
struct pa_field {
	char key[PA_KEY_SIZE];
	u8 key_length;
	u8 type;
	u16 offset;
};

struct pa_layout {
	const char *name;
	const struct pa_field *fields; /* up to one with no key */
};

extern const struct pa_layout pa_layouts[PA_RECORDS];

void pa_print_json(struct seq_file *out, enum pa_record kind, const void *row);
void pa_measure_row(enum pa_record kind, const void *row, u16 *widths);
void pa_print_row(struct seq_file *out, enum pa_record kind, const void *row,
		  const u16 *widths);
void pa_print_pairs(struct seq_file *out, enum pa_record kind, const void *row);

#endif
