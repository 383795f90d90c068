// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records as JSON and as rows of a table. A snapshot can have millions of
 * fields, so its path avoids seq_printf(), which costs several times what it
 * takes to capture one.
 */
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "publish/fields.h"

#define MAX_WIDTH 64
#define BRIEF_WIDTH 18
#define NAME_WIDTH 17
/* Holds a number, a comm or a heading. */
#define CELL_SIZE 32

#define for_each_field(field, kind) \
	for (field = pa_layouts[kind].fields; field->name; field++)

/* In a table a space is escaped too, except in a sentence of our own. */
enum quoting {
	FOR_JSON,
	FOR_CELL,
	FOR_PROSE
};

static bool needs_escape(u8 c, enum quoting quoting)
{
	return c < (quoting == FOR_CELL ? '!' : ' ') || c > '~' || c == '\\';
}

static void print_text(struct seq_file *out, const char *text,
		       enum quoting quoting)
{
	const char *end;

	for (;; text = end + 1) {
		for (end = text; *end != '"' && !needs_escape(*end, quoting);)
			end++;
		seq_write(out, text, end - text);
		if (!*end)
			return;
		if (*end == '"')
			seq_puts(out, quoting == FOR_JSON ? "\\\"" : "\"");
		else
			seq_printf(out, "%sx%02x",
				   quoting == FOR_JSON ? "\\\\" : "\\",
				   (u8)*end);
	}
}

static s64 value_of(const struct pa_field *field, const void *row)
{
	return *(const s64 *)(row + field->offset);
}

/* The text of a field that is not PA_NONE, or NULL if it has none. */
static const char *text_of(const struct pa_field *field, const void *row,
			   char buffer[CELL_SIZE])
{
	s64 value = value_of(field, row);
	const char *text = (const char *)value;

	if (field->type == PA_FIELD_COMM) {
		/* It was copied without a lock, and may lack its end. */
		memcpy(buffer, row + field->offset, TASK_COMM_LEN);
		buffer[TASK_COMM_LEN - 1] = '\0';
		return buffer;
	}
	if (field->type == PA_FIELD_WORD)
		text = field->words[value];
	return text && *text ? text : NULL;
}

static bool is_present(const struct pa_field *field, const void *row)
{
	s64 value = value_of(field, row);

	return value != PA_NONE && (value || field->presence != PA_NONZERO);
}

static void print_member(struct seq_file *out, const struct pa_field *field,
			 const void *row)
{
	s64 value = value_of(field, row);
	bool is_text = field->type >= PA_FIELD_TEXT;
	char buffer[CELL_SIZE];
	const char *text;

	text = is_text ? text_of(field, row, buffer) : NULL;
	if (is_text && !text)
		return;
	seq_write(out, field->json_key, field->json_key_length);
	if (is_text) {
		seq_putc(out, '"');
		if (field->type == PA_FIELD_WORD)
			seq_puts(out, text);
		else
			print_text(out, text, FOR_JSON);
		seq_putc(out, '"');
	} else if (field->type == PA_FIELD_FLAG) {
		seq_puts(out, value ? "true" : "false");
	} else {
		seq_put_decimal_ll(out, NULL, value);
	}
}

void pa_print_json(struct seq_file *out, enum pa_record kind, const void *row)
{
	static const char opening[] = "{\"record\":\"";
	const struct pa_field *field;

	seq_write(out, opening, sizeof(opening) - 1);
	seq_puts(out, pa_layouts[kind].name);
	seq_putc(out, '"');
	for_each_field(field, kind)
		if (is_present(field, row))
			print_member(out, field, row);
	seq_puts(out, "}\n");
}

static const char *heading_of(const struct pa_field *field,
			      char buffer[CELL_SIZE])
{
	int i;

	for (i = 0; field->name[i] && i < CELL_SIZE - 1; i++)
		buffer[i] = toupper(field->name[i]);
	buffer[i] = '\0';
	return buffer;
}

/* Without @row, the column's heading. No cell is empty, so awk can count. */
static const char *cell_of(const struct pa_field *field, const void *row,
			   char buffer[CELL_SIZE])
{
	const char *text;
	s64 value;

	if (!row)
		return heading_of(field, buffer);
	value = value_of(field, row);
	if (value == PA_NONE && field->presence != PA_NONZERO)
		return "-";
	if (value == PA_NONE)
		value = 0;

	switch (field->type) {
	case PA_FIELD_INT64:
		snprintf(buffer, CELL_SIZE, "%lld", value);
		return buffer;
	case PA_FIELD_FLAG:
		return value ? "yes" : "no";
	default:
		text = text_of(field, row, buffer);
		return text && *text ? text : "-";
	}
}

/* Widens @widths to hold @row. A very long cell only shifts its own line. */
void pa_measure_row(enum pa_record kind, const void *row, u16 *widths)
{
	const struct pa_field *field;
	char buffer[CELL_SIZE];
	const char *text;
	size_t width;

	for_each_field(field, kind) {
		width = 0;
		for (text = cell_of(field, row, buffer); *text; text++)
			width += needs_escape(*text, FOR_CELL) ? 4 : 1;
		*widths = clamp_t(size_t, width, *widths, MAX_WIDTH);
		widths++;
	}
}

/* A column of no width is left out. */
void pa_keep_columns(enum pa_record kind, const char *names, u16 *widths)
{
	const struct pa_field *field;
	char name[CELL_SIZE];

	for_each_field(field, kind) {
		snprintf(name, sizeof(name), " %s ", field->name);
		*widths = strstr(names, name) ?
				  min_t(u16, *widths, BRIEF_WIDTH) :
				  0;
		widths++;
	}
}

void pa_print_row(struct seq_file *out, enum pa_record kind, const void *row,
		  const u16 *widths)
{
	enum quoting quoting = kind == PA_RECORD_FEATURE ? FOR_PROSE : FOR_CELL;
	const struct pa_field *field;
	char buffer[CELL_SIZE];

	for_each_field(field, kind) {
		if (!*widths++)
			continue;
		if (field != pa_layouts[kind].fields)
			seq_pad(out, ' ');
		seq_setwidth(out, widths[-1]);
		print_text(out, cell_of(field, row, buffer), quoting);
	}
	seq_putc(out, '\n');
}

/* One line for each field, with its name and its value. */
void pa_print_pairs(struct seq_file *out, enum pa_record kind, const void *row)
{
	const struct pa_field *field;
	char buffer[CELL_SIZE];

	for_each_field(field, kind) {
		seq_printf(out, "%-*s ", NAME_WIDTH, field->name);
		print_text(out, cell_of(field, row, buffer), FOR_CELL);
		seq_putc(out, '\n');
	}
}
