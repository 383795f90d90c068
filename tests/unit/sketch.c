// SPDX-License-Identifier: GPL-2.0-only
/* Turns the sketches of harness.h into snapshots. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "output/json.h"

static const char default_header[] =
	"header format=1 version='" PERFAUDIT_VERSION "' boot_id=boot "
	"load_id=load kernel=6.12.0 arch=x86_64 page_size=4096 "
	"time_ns=100000000000 loaded_ns=1000000000 unix_time=1700000000 cpus=2 "
	"mlock_kb=516 paranoid=2 allowance=258 user_counter=perf_mlock "
	"event_bytes=1280 context_bytes=256 task_bytes=8192 breakpoint_slots=4 "
	"complete census journal_seq=0 refusals=0 unbalanced=0 objects=0 "
	"max_objects=1000000";

static char *take(const char **at, const char *stops)
{
	size_t length = strcspn(*at, stops);
	char *word = must(strndup(*at, length));

	*at += length;
	return word;
}

static struct json_object *take_value(const char **at)
{
	struct json_object *value = NULL;
	bool quoted = **at == '\'';
	long long number;
	char *word, *end;

	*at += quoted;
	word = take(at, quoted ? "'" : " \t\n;");
	*at += quoted && **at;
	number = strtoll(word, &end, 10);
	if (!quoted && *word && !*end)
		value = json_object_new_int64(number);
	else if (!quoted && (!strcmp(word, "true") || !strcmp(word, "false")))
		value = json_object_new_boolean(*word == 't');
	else if (quoted || strcmp(word, "null") != 0)
		value = json_object_new_string(word);
	free(word);
	return value;
}

static void take_members(const char **at, struct json_object *record)
{
	for (;;) {
		struct json_object *value;
		char *key;

		*at += strspn(*at, " \t");
		if (strchr("\n;", **at))
			return;
		key = take(at, "= \t\n;");
		if (**at == '=') {
			++*at;
			value = take_value(at);
		} else {
			value = json_object_new_boolean(true);
		}
		if (value)
			json_put(record, key, value);
		else
			json_object_object_del(record, key);
		free(key);
	}
}

static void take_records(const char *at, struct json_object *records)
{
	for (at += strspn(at, " \t\n;"); *at; at += strspn(at, " \t\n;")) {
		struct json_object *record = NULL;
		char *kind = take(&at, " \t\n;");

		if (!strcmp(kind, "header"))
			record = json_object_array_get_idx(records, 0);
		if (!record)
			record = json_put_object(records, NULL);
		json_put_text(record, "record", kind);
		take_members(&at, record);
		free(kind);
	}
}

const char *sketch_text(const char *sketch)
{
	struct json_object *records = json_object_new_array();
	size_t size, count;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	take_records(default_header, records);
	take_records(sketch, records);
	count = json_object_array_length(records);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s\n",
			json_line(json_object_array_get_idx(records, i)));
	fprintf(out, "{\"record\":\"end\",\"count\":%zu}\n", count);
	fclose(out);
	json_object_put(records);
	return until_exit(text);
}

const char *sketch_file(const char *sketch)
{
	return temporary_file(sketch_text(sketch));
}

const struct snapshot *sketch_snapshot(const char *sketch)
{
	struct snapshot *snap = snapshot_try_load(sketch_file(sketch));

	assert_non_null(snap);
	return until_exit(snap);
}
