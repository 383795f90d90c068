// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "output/text.h"
#include "snapshot/memo.h"
#include "snapshot/strings.h"

void kind_memo_init(struct kind_memo *memos, const struct record_kind *kind,
		    struct strings *strings)
{
	*memos = (struct kind_memo){
		.kind = kind,
		.strings = strings,
		.blank = xcalloc(1, kind->size),
		.fields = xcalloc(kind->nr_fields, sizeof(struct memo)),
	};
	record_clear(kind, memos->blank);
	for (size_t i = 0; i < kind->nr_fields; i++) {
		memos->fields[i].field = &kind->fields[i];
		memos->fields[i].name_length = strlen(kind->fields[i].name);
	}
}

void kind_memo_free(struct kind_memo *memos)
{
	free(memos->blank);
	free(memos->fields);
}

static bool is_named(const struct memo *memo, const char *key, size_t length)
{
	return memo->name_length == length &&
	       !memcmp(memo->field->name, key, length);
}

struct memo *memo_find(struct kind_memo *memos, struct memo **guess,
		       const char *key, size_t length)
{
	if (*guess && is_named(*guess, key, length))
		return *guess;
	for (size_t i = 0; i < memos->kind->nr_fields; i++) {
		if (is_named(&memos->fields[i], key, length)) {
			*guess = &memos->fields[i];
			return *guess;
		}
	}
	return NULL;
}

static const char *intern(struct strings *strings, const char *text)
{
	char *decoded;

	if (!strchr(text, '\\'))
		return strings_intern(strings, text);
	decoded = xstrdup(text);
	unescape(decoded);
	text = strings_intern(strings, decoded);
	free(decoded);
	return text;
}

/* A word that a later module adds reads as "unknown". */
static int word_number(const struct field *field, const char *word)
{
	for (int i = 1; field->words[i]; i++)
		if (!strcmp(field->words[i], word))
			return i;
	return 0;
}

/* json-c clamps what does not fit, without a word. */
static bool fits(const struct field *field, struct json_object *value,
		 int64_t number)
{
	if (field->type == FIELD_INT)
		return number >= INT32_MIN && number <= INT32_MAX;
	return number != INT64_MAX ||
	       json_object_get_uint64(value) == INT64_MAX;
}

const char *memo_take(struct kind_memo *memos, struct memo *memo,
		      struct json_object *value)
{
	enum json_type type = json_object_get_type(value);
	const struct field *field = memo->field;
	const char *text;

	memo->literal_length = 0;
	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_WORD:
		if (type != json_type_string)
			return "text in quotes";
		text = json_object_get_string(value);
		if (field->words)
			memo->number = word_number(field, text);
		else
			memo->text = intern(memos->strings, text);
		return NULL;
	case FIELD_FLAG:
		memo->number = json_object_get_boolean(value);
		return type == json_type_boolean ? NULL : "true or false";
	default:
		if (type != json_type_int)
			return "a whole number";
		memo->number = json_object_get_int64(value);
		return fits(field, value, memo->number) ? NULL :
							  "a smaller number";
	}
}

void memo_apply(const struct memo *memo, void *record)
{
	if (memo->field->type == FIELD_TEXT)
		field_set_text(memo->field, record, memo->text);
	else
		field_set_number(memo->field, record, memo->number);
}
