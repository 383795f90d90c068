// SPDX-License-Identifier: GPL-2.0-only
/* json-c parses each line. This names what is wrong with one, or copies it. */
#include <ctype.h>
#include <json.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/text.h"
#include "snapshot/parse.h"

#define RECORD_START "{\"record\":"

struct json_tokener *line_tokener(void)
{
	/* json-c counts a plain value as a level too. */
	struct json_tokener *tokener =
		must(json_tokener_new_ex(MAX_NESTING + 1));

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	return tokener;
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

static const char *syntax_problem(struct line *line,
				  enum json_tokener_error error)
{
	if (error == json_tokener_error_depth)
		return scratch("nested deeper than the limit of %d levels",
			       MAX_NESTING);
	if (strlen(line->text) < line->length)
		return "a NUL byte in the record";
	for (char *at = line->text; (at = strchr(at, '[')); at++)
		if (is_kernel_log(at))
			return "a kernel message splits the record";
	if (strstr(line->text, "}\r"))
		return "lines end with CR alone, not LF or CRLF";
	line->cut_short = line->text[line->length - 1] != '}';
	if (line->cut_short)
		return "the record is cut short";
	return scratch("not valid JSON (%s)", json_tokener_error_desc(error));
}

static void parse_object(struct line *line, struct json_tokener *tokener)
{
	/* json-c would copy any other locale, for each line. */
	locale_t plain = must(newlocale(LC_ALL_MASK, "C", NULL));
	locale_t usual = uselocale(plain);
	struct json_object *kind;

	json_tokener_reset(tokener);
	line->object =
		json_tokener_parse_ex(tokener, line->text, (int)line->length);
	uselocale(usual);
	freelocale(plain);
	kind = json_object_object_get(line->object, "record");
	if (!line->object ||
	    json_tokener_get_parse_end(tokener) != line->length)
		line->problem =
			syntax_problem(line, json_tokener_get_error(tokener));
	else if (!json_object_is_type(kind, json_type_string))
		line->problem = "no \"record\" key names its kind";
	else
		line->kind = json_object_get_string(kind);
}

static void trim(struct line *line)
{
	while (line->length &&
	       isspace((unsigned char)line->text[line->length - 1]))
		line->length--;
	line->text[line->length] = '\0';
	for (; isspace((unsigned char)*line->text); line->text++)
		line->length--;
}

void line_parse(struct line *line, struct json_tokener *tokener)
{
	bool too_long = line->length > MAX_LINE_BYTES;
	char *start;

	trim(line);
	/* A prompt or a terminal's control codes may precede it. */
	start = *line->text == '{' ? NULL :
				     memmem(line->text, line->length,
					    RECORD_START, strlen(RECORD_START));
	if (start) {
		line->length -= start - line->text;
		line->text = start;
	}
	if (too_long)
		line->problem = scratch("longer than the limit of %ld bytes",
					MAX_LINE_BYTES);
	else if (*line->text == '{')
		parse_object(line, tokener);
	else if (line->length && !is_kernel_log(line->text))
		line->problem = "neither a record nor a kernel message";
	line->is_foreign =
		!too_long && !line->kind && !strstr(line->text, "\"record\"") &&
		strncmp(line->text, RECORD_START,
			MIN(line->length, strlen(RECORD_START))) != 0;
}

static const char *decode(void **strings, const char *text)
{
	char *decoded;

	if (!strchr(text, '\\'))
		return intern(strings, text);
	decoded = xstrdup(text);
	unescape(decoded);
	text = intern(strings, decoded);
	free(decoded);
	return text;
}

static int word_number(const struct field *field, const char *word)
{
	for (int i = 1; field->words[i]; i++)
		if (!strcmp(field->words[i], word))
			return i;
	return 0;
}

/* json-c clamps what does not fit, without a word. */
static bool fits(const struct field *field, struct json_object *value)
{
	int64_t number = json_object_get_int64(value);

	if (field->type == FIELD_INT)
		return number >= INT32_MIN && number <= INT32_MAX;
	return number != INT64_MAX ||
	       json_object_get_uint64(value) == INT64_MAX;
}

/* Returns NULL, or what @value should have been. */
static const char *fill_field(const struct field *field, void *record,
			      struct json_object *value, void **strings)
{
	enum json_type type = json_object_get_type(value);
	const char *text;

	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_WORD:
		if (type != json_type_string)
			return "text in quotes";
		text = json_object_get_string(value);
		if (field->words)
			field_set_number(field, record,
					 word_number(field, text));
		else
			field_set_text(field, record, decode(strings, text));
		return NULL;
	case FIELD_FLAG:
		if (type != json_type_boolean)
			return "true or false";
		break;
	default:
		if (type != json_type_int)
			return "a whole number";
		if (!fits(field, value))
			return "a smaller number";
	}
	field_set_number(field, record, json_object_get_int64(value));
	return NULL;
}

/* The module writes keys in the schema's order, so the search goes on from *@next. */
static const struct field *find_field(const struct record_kind *kind,
				      const char *name, size_t *next)
{
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field =
			&kind->fields[(*next)++ % kind->nr_fields];

		if (*field->name == *name && !strcmp(field->name, name))
			return field;
	}
	return NULL;
}

/* Reads on past a problem, so that a header's format is always known. */
const char *record_fill(const struct record_kind *kind, void *record,
			struct json_object *object, void **strings)
{
	const char *problem = NULL, *wanted;
	const struct field *field;
	size_t next = 0;

	record_clear(kind, record);
	json_object_object_foreach(object, key, value) {
		if (!value || !strcmp(key, "record"))
			continue;
		field = find_field(kind, key, &next);
		wanted = field ? fill_field(field, record, value, strings) :
				 NULL;
		if (wanted && !problem)
			problem = scratch("this %s's \"%s\" must be %s",
					  kind->name, key, wanted);
	}
	field = record_lacks(kind, record, object, false);
	if (field && !problem)
		problem = scratch("this %s has no \"%s\"", kind->name,
				  field->name);
	return problem;
}

/* A word that a later module adds reads as unknown, and requires nothing. */
static bool is_required(const struct field *field, const void *record,
			bool has_layout)
{
	const struct bpf_reference *reference = record;
	const struct operation *operation = record;
	const struct borrowed *loan = record;
	const struct holder *holder = record;
	const struct event *event = record;

	switch (field->presence) {
	case OPTIONAL:
	case NONZERO:
		return false;
	case ALWAYS:
		return true;
	case IF_INSTALLED:
		return event->state >= STATE_ACTIVE &&
		       event->state <= STATE_DEAD;
	case IF_LAYOUT:
		return has_layout;
	case IF_PROCESS:
		return holder->via == VIA_FD || holder->via == VIA_MAPPING;
	case IF_FD:
		return holder->via == VIA_FD;
	case IF_MAPPING:
		return holder->via == VIA_MAPPING;
	case IF_BPF:
		return holder->via == VIA_BPF_LINK ||
		       holder->via == VIA_BPF_MAP;
	case IF_BPF_MAP:
		return holder->via == VIA_BPF_MAP;
	case UNLESS_DANGLING:
		return !holder->dangling;
	case UNLESS_PINNED:
		return !reference->pin;
	case IF_REFUSED:
		return operation->op == OP_REFUSED;
	case IF_MODULE:
		return loan->what == WHAT_MODULE;
	case UNLESS_MODULE:
		return loan->what == WHAT_TASK || loan->what == WHAT_CGROUP;
	case UNLESS_CGROUP:
		return loan->what == WHAT_MODULE || loan->what == WHAT_TASK;
	}
	return false;
}

const struct field *record_lacks(const struct record_kind *kind,
				 const void *record, struct json_object *object,
				 bool has_layout)
{
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field = &kind->fields[i];

		/* Only a key that reads as absent or 0 needs looking up. */
		if (is_required(field, record, has_layout) &&
		    !or_zero(field_number(field, record)) &&
		    !field_text(field, record) &&
		    !json_object_object_get(object, field->name))
			return field;
	}
	return NULL;
}
