// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>

#include "output/json.h"
#include "output/text.h"
#include "snapshot/records.h"

struct json_object *json_new(void)
{
	return must(json_object_new_object());
}

struct json_object *json_put(struct json_object *to, const char *key,
			     struct json_object *value)
{
	if (key ? json_object_object_add(to, key, value) :
		  json_object_array_add(to, value))
		must(NULL);
	return value;
}

struct json_object *json_put_object(struct json_object *to, const char *key)
{
	return json_put(to, key, json_new());
}

struct json_object *json_put_array(struct json_object *to, const char *key)
{
	return json_put(to, key, must(json_object_new_array()));
}

void json_put_number(struct json_object *to, const char *key, int64_t number)
{
	json_put(to, key,
		 known(number) ? must(json_object_new_int64(number)) : NULL);
}

void json_put_text(struct json_object *to, const char *key, const char *text)
{
	json_put(to, key,
		 text ? must(json_object_new_string(printable(text))) : NULL);
}

void json_put_flag(struct json_object *to, const char *key, bool flag)
{
	json_put(to, key, must(json_object_new_boolean(flag)));
}

static const char *render(struct json_object *object, int style)
{
	style |= JSON_C_TO_STRING_NOSLASHESCAPE;
	return must((void *)json_object_to_json_string_ext(object, style));
}

const char *json_line(struct json_object *object)
{
	return render(object, JSON_C_TO_STRING_PLAIN);
}

void json_print_open(struct json_object *members)
{
	const char *text = members ? json_line(members) : "{}";
	int length = (int)strlen(text) - 1;

	printf("%.*s%s", length, text, length > 1 ? ",\n" : "");
}

void json_write(struct json_object *object, FILE *out)
{
	fprintf(out, "%s\n",
		render(object,
		       JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
	json_object_put(object);
}

void json_print(struct json_object *object)
{
	json_write(object, stdout);
}
