// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/parse.h"
#include "snapshot/shortcut.h"

struct parser {
	struct json_tokener *tokener;
	ARRAY(struct kind_memo) kinds;
};

struct parser *parser_new(struct strings *strings)
{
	struct parser *parser = xcalloc(1, sizeof(*parser));

	/* json-c counts a plain value as a level too. */
	parser->tokener = must(json_tokener_new_ex(MAX_NESTING + 1));
	json_tokener_set_flags(parser->tokener, JSON_TOKENER_STRICT);
	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		kind_memo_init(array_add(parser->kinds), kind, strings);
	kind_memo_init(array_add(parser->kinds), &header_kind, strings);
	return parser;
}

void parser_free(struct parser *parser)
{
	for_each(memos, parser->kinds)
		kind_memo_free(memos);
	free(parser->kinds.at);
	json_tokener_free(parser->tokener);
	free(parser);
}

static struct kind_memo *kind_named(struct parser *parser, const char *name,
				    size_t length)
{
	for_each(memos, parser->kinds)
		if (!strncmp(memos->kind->name, name, length) &&
		    strlen(memos->kind->name) == length)
			return memos;
	return NULL;
}

static void accept_record(struct line *line, const struct kind_memo *memos)
{
	const struct record_kind *kind = memos->kind;

	line->kind = kind;
	line->type = kind == &header_kind ? LINE_HEADER : LINE_RECORD;
	for (size_t i = 0; i < kind->nr_fields && !line->problem; i++) {
		const struct field *field = &kind->fields[i];

		if (!field->presence ||
		    memos->fields[i].last_use == memos->uses)
			continue;
		if (field_is_required(field, line->record)) {
			line->missing = field;
			line->problem = xasprintf("this %s has no \"%s\"",
						  kind->name, field->name);
		} else if (field->presence == IF_LAYOUT && !line->missing) {
			line->missing = field;
		}
	}
}

static bool take_shortcut(struct parser *parser, struct line *line)
{
	static const char start[] = "{\"record\":\"";
	struct kind_memo *memos;
	const char *name, *quote;

	if (strncmp(line->text, start, strlen(start)) != 0)
		return false;
	name = line->text + strlen(start);
	quote = strchr(name, '"');
	memos = quote ? kind_named(parser, name, quote - name) : NULL;
	if (!memos || !shortcut_fill(memos, parser->tokener, quote + 1,
				     line->text + line->length, line->record))
		return false;
	accept_record(line, memos);
	return true;
}

/* Reads on past a problem, so that a header's format is always known. */
static void fill(struct kind_memo *memos, struct line *line,
		 struct json_object *object)
{
	struct memo **guess = &memos->first;
	struct json_object_iter member;

	memos->uses++;
	memcpy(line->record, memos->blank, memos->kind->size);
	json_object_object_foreachC(object, member)
	{
		struct memo *memo =
			memo_find(memos, guess, member.key, strlen(member.key));
		const char *wanted;

		if (!memo || !member.val)
			continue;
		guess = &memo->next;
		memo->last_use = memos->uses;
		wanted = memo_take(memos, memo, member.val);
		if (!wanted)
			memo_apply(memo, line->record);
		else if (!line->problem)
			line->problem = xasprintf("this %s's \"%s\" must be %s",
						  memos->kind->name, member.key,
						  wanted);
	}
	accept_record(line, memos);
}

static void read_end(struct line *line, struct json_object *object)
{
	struct json_object *count = json_object_object_get(object, "count");

	line->type = LINE_END;
	line->count = json_object_get_int64(count);
	if (!json_object_is_type(count, json_type_int))
		line->problem =
			xstrdup("the end's \"count\" must be a whole number");
}

static void read_object(struct parser *parser, struct line *line,
			struct json_object *object)
{
	struct json_object *tag = json_object_object_get(object, "record");
	struct kind_memo *memos;
	const char *name;

	if (!json_object_is_type(tag, json_type_string)) {
		line->problem = xstrdup("no \"record\" key names its kind");
		return;
	}
	name = json_object_get_string(tag);
	memos = kind_named(parser, name, strlen(name));
	if (memos)
		fill(memos, line, object);
	else if (!strcmp(name, "end"))
		read_end(line, object);
	else
		line->type = LINE_UNKNOWN_RECORD;
}

/* "[   12.345678] ", perhaps after a level such as "<4>". */
static bool is_kernel_log(const char *text)
{
	int end = 0;

	if (text[0] == '<' && isdigit((unsigned char)text[1]) && text[2] == '>')
		text += 3;
	sscanf(text, "[ %*[0-9].%*[0-9]]%n", &end);
	return end;
}

static char *syntax_problem(struct json_tokener *tokener, struct line *line)
{
	enum json_tokener_error error = json_tokener_get_error(tokener);

	if (error == json_tokener_error_depth)
		return xasprintf("nested deeper than the limit of %d levels",
				 MAX_NESTING);
	if (strlen(line->text) < line->length)
		return xstrdup("a NUL byte in the record");
	for (char *at = line->text; (at = strchr(at, '[')); at++)
		if (is_kernel_log(at))
			return xstrdup("a kernel message splits the record");
	if (strstr(line->text, "}\r"))
		return xstrdup("lines end with CR alone, not LF or CRLF");
	line->cut_short = line->text[line->length - 1] != '}';
	if (line->cut_short)
		return xstrdup("the record is cut short");
	return xasprintf("not valid JSON (%s)", json_tokener_error_desc(error));
}

static void parse_whole(struct parser *parser, struct line *line)
{
	struct json_object *object;

	json_tokener_reset(parser->tokener);
	object = json_tokener_parse_ex(parser->tokener, line->text,
				       (int)line->length);
	if (object &&
	    json_tokener_get_parse_end(parser->tokener) == line->length)
		read_object(parser, line, object);
	else
		line->problem = syntax_problem(parser->tokener, line);
	json_object_put(object);
}

void parse_line(struct parser *parser, struct line *line)
{
	if (*line->text == '{') {
		if (!take_shortcut(parser, line))
			parse_whole(parser, line);
	} else if (line->length && !is_kernel_log(line->text)) {
		line->problem =
			xstrdup("neither a record nor a kernel message");
	}
	if (line->problem)
		line->type = LINE_BAD;
}
