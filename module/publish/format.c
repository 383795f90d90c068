// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records as text. A snapshot can have millions of fields, and seq_printf()
 * costs several times what it takes to capture one, so this writes straight
 * into the seq_file's buffer.
 *
 * Each writer returns where it stopped. Room is checked once per field and once
 * per byte of text, against a limit that leaves SLACK for what lies between.
 */
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "publish/fields.h"

#define MAX_WIDTH 64
/* A column's padding, a key, a number and a line's end. */
#define SLACK (MAX_WIDTH + PA_KEY_SIZE + 32)

/* For our own short words. */
static char *put_word(char *at, const char *word)
{
	while (*word)
		*at++ = *word++;
	return at;
}

static inline char *put_number(char *at, s64 number)
{
	u64 rest = number;
	char digits[20];
	size_t count = 0;

	if (number < 0) {
		*at++ = '-';
		rest = -rest;
	}
	for (; rest >= 10; rest /= 10)
		digits[count++] = '0' + rest % 10;
	*at++ = '0' + rest;
	while (count)
		*at++ = digits[--count];
	return at;
}

/* In a table a space is escaped too, except in a sentence of our own. */
enum quoting {
	FOR_JSON,
	FOR_CELL,
	FOR_PROSE
};

static char *put_special(char *at, u8 c, enum quoting quoting)
{
	static const char hex_digits[] = "0123456789abcdef";

	if (c == '"' && quoting == FOR_JSON)
		*at++ = '\\';
	if (c == '"' || c == '!' || (c == ' ' && quoting != FOR_CELL)) {
		*at++ = c;
		return at;
	}
	at = put_word(at, quoting == FOR_JSON ? "\\\\x" : "\\x");
	*at++ = hex_digits[c >> 4];
	*at++ = hex_digits[c & 0xf];
	return at;
}

static inline char *put_text(char *at, const char *limit, const char *text,
			     enum quoting quoting)
{
	u8 c;

	while (at < limit) {
		c = *text++;
		if (likely(c > '"' && c <= '~' && c != '\\'))
			*at++ = c;
		else if (c)
			at = put_special(at, c, quoting);
		else
			break;
	}
	return at;
}

static s64 word_of(const struct pa_field *field, const void *row)
{
	return *(const s64 *)(row + field->offset);
}

static bool is_present(const struct pa_field *field, s64 word)
{
	return word != PA_NONE &&
	       (field->type != PA_TEXT || (word && *(const char *)word));
}

static __always_inline char *put_value(char *at, const char *limit,
				       const struct pa_field *field,
				       const void *row, enum quoting quoting)
{
	s64 word = word_of(field, row);
	const char *text = (const char *)word;
	char comm[TASK_COMM_LEN];

	switch (field->type) {
	case PA_NUMBER:
	case PA_SPARSE:
		return put_number(at, word);
	case PA_BOOLEAN:
	case PA_MARK:
		if (quoting == FOR_JSON)
			return put_word(at, word ? "true" : "false");
		return put_word(at, word ? "yes" : "no");
	case PA_COMM:
		/* It was copied without a lock, and may lack its end. */
		memcpy(comm, row + field->offset, sizeof(comm));
		comm[sizeof(comm) - 1] = '\0';
		text = comm;
	}
	if (quoting == FOR_JSON)
		*at++ = '"';
	at = put_text(at, limit, text, quoting);
	if (quoting == FOR_JSON)
		*at++ = '"';
	return at;
}

struct line {
	char *start;
	const char *limit;
};

/* When a line does not fit, seq_file asks for it again with more room. */
static bool begin_line(struct seq_file *out, struct line *line)
{
	char *start;
	size_t room = seq_get_buf(out, &start);

	if (room <= SLACK) {
		seq_commit(out, -1);
		return false;
	}
	*line = (struct line){ start, start + room - SLACK };
	return true;
}

static void end_line(struct seq_file *out, const struct line *line, char *at)
{
	*at++ = '\n';
	seq_commit(out, at < line->limit ? at - line->start : -1);
}

#define for_each_field(field, kind) \
	for (field = pa_layouts[kind].fields; field->key_length; field++)

void pa_print_json(struct seq_file *out, enum pa_record kind, const void *row)
{
	static const char opening[] = "{\"record\":\"";
	const struct pa_field *field;
	struct line line;
	char *at;
	s64 word;

	if (!begin_line(out, &line))
		return;
	memcpy(line.start, opening, sizeof(opening));
	at = put_word(line.start + strlen(opening), pa_layouts[kind].name);
	*at++ = '"';
	for_each_field(field, kind) {
		word = word_of(field, row);
		if (!is_present(field, word) ||
		    (!word &&
		     (field->type == PA_SPARSE || field->type == PA_MARK)))
			continue;
		if (at >= line.limit)
			break;
		/* A fixed size takes three stores and no call. */
		memcpy(at, field->key, PA_KEY_SIZE);
		at = put_value(at + field->key_length, line.limit, field, row,
			       FOR_JSON);
	}
	*at++ = '}';
	end_line(out, &line, at);
}

/* The key without the two characters at each of its ends. */
static char *put_name(char *at, const struct pa_field *field, bool upper)
{
	int i;

	for (i = 2; i < field->key_length - 2; i++)
		*at++ = upper ? toupper(field->key[i]) : field->key[i];
	return at;
}

/* Without @row, the column's heading. No cell is empty, so awk can count. */
static char *put_cell(char *start, const char *limit,
		      const struct pa_field *field, const void *row,
		      enum quoting quoting)
{
	char *at = start;

	if (!row)
		at = put_name(at, field, true);
	else if (is_present(field, word_of(field, row)))
		at = put_value(at, limit, field, row, quoting);
	else if (field->type == PA_SPARSE || field->type == PA_MARK)
		at = put_word(at, field->type == PA_MARK ? "no" : "0");
	if (at == start)
		*at++ = '-';
	return at;
}

static char *pad(char *at, const char *to)
{
	do
		*at++ = ' ';
	while (at < to);
	return at;
}

/* Widens @widths to hold @row. A very long cell only shifts its own line. */
void pa_measure_row(enum pa_record kind, const void *row, u16 *widths)
{
	char cell[MAX_WIDTH + SLACK], *end;
	const struct pa_field *field;

	for_each_field(field, kind) {
		end = put_cell(cell, cell + MAX_WIDTH, field, row, FOR_CELL);
		*widths = clamp_t(size_t, end - cell, *widths, MAX_WIDTH);
		widths++;
	}
}

void pa_print_row(struct seq_file *out, enum pa_record kind, const void *row,
		  const u16 *widths)
{
	const struct pa_field *field;
	const char *column = NULL;
	struct line line;
	char *at;

	if (!begin_line(out, &line))
		return;
	at = line.start;
	for_each_field(field, kind) {
		if (at >= line.limit)
			break;
		if (column)
			at = pad(at, column);
		column = at + *widths++ + 1;
		at = put_cell(at, line.limit, field, row,
			      kind == PA_RECORD_FEATURE ? FOR_PROSE : FOR_CELL);
	}
	end_line(out, &line, at);
}

/* One line for each field, with its name and its value. */
void pa_print_pairs(struct seq_file *out, enum pa_record kind, const void *row)
{
	const struct pa_field *field;
	struct line line;
	char *at;

	for_each_field(field, kind) {
		if (!begin_line(out, &line))
			return;
		at = pad(put_name(line.start, field, false), line.start + 18);
		at = put_cell(at, line.limit, field, row, FOR_CELL);
		end_line(out, &line, at);
	}
}
