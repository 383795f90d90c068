// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records as text. A snapshot can have millions of fields, and seq_printf()
 * costs several times what it takes to capture one, so this writes straight
 * into the seq_file's buffer.
 */
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "publish/fields.h"

/* With no room it only counts, which is how columns are measured. */
struct sink {
	char *bytes;
	size_t room;
	size_t length;
};

static inline void put(struct sink *sink, char c)
{
	if (sink->length < sink->room)
		sink->bytes[sink->length] = c;
	sink->length++;
}

static inline void put_bytes(struct sink *sink, const char *bytes, size_t count)
{
	if (sink->length + count <= sink->room)
		memcpy(sink->bytes + sink->length, bytes, count);
	sink->length += count;
}

static void put_word(struct sink *sink, const char *word)
{
	put_bytes(sink, word, strlen(word));
}

static void put_number(struct sink *sink, s64 number)
{
	u64 rest = number < 0 ? -(u64)number : number;
	char digits[20];
	int i = sizeof(digits);

	if (number < 0)
		put(sink, '-');
	do {
		digits[--i] = '0' + rest % 10;
		rest /= 10;
	} while (rest);
	put_bytes(sink, digits + i, sizeof(digits) - i);
}

/* In a table a space is escaped too, except in a sentence of our own. */
enum quoting {
	FOR_JSON,
	FOR_CELL,
	FOR_PROSE
};

static void put_text(struct sink *sink, const char *text, size_t size,
		     enum quoting quoting)
{
	static const char hex_digits[] = "0123456789abcdef";
	const u8 lowest = quoting == FOR_CELL ? '!' : ' ';
	u8 c;

	for (; size && (c = *text); size--, text++) {
		if (c == '"' && quoting == FOR_JSON)
			put(sink, '\\');
		if (c >= lowest && c <= '~' && c != '\\') {
			put(sink, c);
			continue;
		}
		put_word(sink, quoting == FOR_JSON ? "\\\\x" : "\\x");
		put(sink, hex_digits[c >> 4]);
		put(sink, hex_digits[c & 0xf]);
	}
}

static s64 word_of(const struct pa_field *field, const void *row)
{
	return *(const s64 *)(row + field->offset);
}

static bool is_present(const struct pa_field *field, const void *row)
{
	s64 word = word_of(field, row);

	return word != PA_NONE &&
	       (field->type != PA_TEXT || (word && *(const char *)word));
}

static void put_value(struct sink *sink, const struct pa_field *field,
		      const void *row, enum quoting quoting)
{
	s64 word = word_of(field, row);

	switch (field->type) {
	case PA_NUMBER:
	case PA_SPARSE:
		put_number(sink, word);
		return;
	case PA_BOOLEAN:
	case PA_MARK:
		if (quoting == FOR_JSON)
			put_word(sink, word ? "true" : "false");
		else
			put_word(sink, word ? "yes" : "no");
		return;
	}
	if (quoting == FOR_JSON)
		put(sink, '"');
	if (field->type == PA_TEXT)
		put_text(sink, (const char *)word, SIZE_MAX, quoting);
	else
		put_text(sink, row + field->offset, TASK_COMM_LEN - 1, quoting);
	if (quoting == FOR_JSON)
		put(sink, '"');
}

static struct sink sink_into(struct seq_file *out)
{
	struct sink sink = {};

	sink.room = seq_get_buf(out, &sink.bytes);
	return sink;
}

/* If the line did not fit, seq_file asks for it again with more room. */
static void end_line(struct seq_file *out, struct sink *sink)
{
	put(sink, '\n');
	seq_commit(out, sink->length < sink->room ? (int)sink->length : -1);
}

#define for_each_field(field, kind)                                        \
	for (field = pa_layouts[kind].fields;                              \
	     field < pa_layouts[kind].fields + pa_layouts[kind].nr_fields; \
	     field++)

void pa_print_json(struct seq_file *out, enum pa_record kind, const void *row)
{
	struct sink sink = sink_into(out);
	const struct pa_field *field;

	put_word(&sink, "{\"record\":\"");
	put_word(&sink, pa_layouts[kind].name);
	put(&sink, '"');
	for_each_field(field, kind) {
		if (!is_present(field, row) ||
		    (!word_of(field, row) &&
		     (field->type == PA_SPARSE || field->type == PA_MARK)))
			continue;
		put_bytes(&sink, field->key, field->key_length);
		put_value(&sink, field, row, FOR_JSON);
	}
	put(&sink, '}');
	end_line(out, &sink);
}

/* The key without the two characters at each of its ends. */
static void put_name(struct sink *sink, const struct pa_field *field,
		     bool upper)
{
	int i;

	for (i = 2; i < field->key_length - 2; i++)
		put(sink, upper ? toupper(field->key[i]) : field->key[i]);
}

/* Without @row, the column's heading. No cell is empty, so awk can count. */
static void put_cell(struct sink *sink, const struct pa_field *field,
		     const void *row, enum quoting quoting)
{
	size_t start = sink->length;

	if (!row)
		put_name(sink, field, true);
	else if (is_present(field, row))
		put_value(sink, field, row, quoting);
	else if (field->type == PA_SPARSE || field->type == PA_MARK)
		put_word(sink, field->type == PA_MARK ? "no" : "0");
	if (sink->length == start)
		put(sink, '-');
}

static void pad(struct sink *sink, size_t to)
{
	do
		put(sink, ' ');
	while (sink->length < to);
}

/* Widens @widths to hold @row. A very long cell only shifts its own line. */
void pa_measure_row(enum pa_record kind, const void *row, u16 *widths)
{
	const struct pa_field *field;
	struct sink sink = {};

	for_each_field(field, kind) {
		sink.length = 0;
		put_cell(&sink, field, row, FOR_CELL);
		*widths = clamp_t(size_t, sink.length, *widths, 64);
		widths++;
	}
}

void pa_print_row(struct seq_file *out, enum pa_record kind, const void *row,
		  const u16 *widths)
{
	struct sink sink = sink_into(out);
	const struct pa_field *field;
	size_t column = 0;

	for_each_field(field, kind) {
		if (column)
			pad(&sink, column);
		column = sink.length + *widths++ + 1;
		put_cell(&sink, field, row,
			 kind == PA_RECORD_FEATURE ? FOR_PROSE : FOR_CELL);
	}
	end_line(out, &sink);
}

/* One line for each field, with its name and its value. */
void pa_print_pairs(struct seq_file *out, enum pa_record kind, const void *row)
{
	const struct pa_field *field;
	struct sink sink;

	for_each_field(field, kind) {
		sink = sink_into(out);
		put_name(&sink, field, false);
		pad(&sink, 18);
		put_cell(&sink, field, row, FOR_CELL);
		end_line(out, &sink);
	}
}
