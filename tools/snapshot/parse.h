/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_PARSE_H
#define PERFAUDIT_SNAPSHOT_PARSE_H

/* Turns one line into one record. Several threads may each run a parser. */

#include "snapshot/fields.h"

/* The limits that docs/diff.md states. */
#define MAX_LINE_BYTES (256 * 1024L)
#define MAX_NESTING 8
#define MAX_LINES 10000000L

enum line_type {
	LINE_IGNORED, /* blank, or from the kernel's log */
	LINE_BAD,
	LINE_HEADER,
	LINE_RECORD,
	LINE_UNKNOWN_RECORD,
	LINE_END,
};

struct line {
	char *text; /* ends with a NUL */
	size_t length;

	enum line_type type;
	const struct record_kind *kind; /* of a header or record, even if bad */
	void *record; /* the caller's room for record_size_max() bytes */
	int64_t count; /* of the end */
	char *problem; /* of a bad line; the caller frees it */
	/* A key that it lacks. If the line is not bad, it is IF_LAYOUT. */
	const struct field *missing;
	bool cut_short; /* the problem is that its end is missing */
};

struct parser *parser_new(struct strings *strings);
void parser_free(struct parser *parser);
void parse_line(struct parser *parser, struct line *line);

#endif
