// SPDX-License-Identifier: GPL-2.0-only
/* Turns the sketches of harness.h into snapshots. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "lib/json.h"
#include "lib/text.h"
#include "snapshot/parse.h"

static const char default_header[] =
	"header format=1 version='" PERFAUDIT_VERSION "' boot_id=boot "
	"load_id=load kernel=6.12.0 arch=x86_64 page_size=4096 "
	"time_ns=100000000000 loaded_ns=1000000000 unix_time=1700000000 cpus=2 "
	"mlock_kb=516 paranoid=2 allowance=258 user_counter=perf_mlock "
	"event_bytes=1280 context_bytes=256 task_bytes=8192 breakpoint_slots=4 "
	"complete census journal_seq=0 refusals=0 unbalanced=0 objects=0 "
	"max_objects=1000000";

/* For required keys. Other numbers are 0 or balance; other text is "unknown". */
static const char default_members[] =
	"kind=cpu-clock config='0x0' counter=perf_mlock";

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
		json_object_object_add(record, key, value);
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

static int64_t number_in(struct json_object *record, const char *key)
{
	return json_object_get_int64(json_object_object_get(record, key));
}

static bool says(struct json_object *record, const char *key, const char *word)
{
	struct json_object *value = json_object_object_get(record, key);

	return !compare_text(json_object_get_string(value), word);
}

/* How many records of @kind have @key=@id, and not the flag @unless. */
static int64_t referring(struct json_object *records, const char *kind,
			 const char *key, int64_t id, const char *unless)
{
	int64_t count = 0;

	for (size_t i = 0; i < json_object_array_length(records); i++) {
		struct json_object *other =
			json_object_array_get_idx(records, i);

		count += id && number_in(other, key) == id &&
			 says(other, "record", kind) &&
			 !number_in(other, unless);
	}
	return count;
}

/* The value of a count that agrees with the rest of the sketch. */
static int64_t balance(struct json_object *records, struct json_object *record,
		       const char *kind, const char *key)
{
	char name[64];
	int64_t id = number_in(record, "id");

	snprintf(name, sizeof(name), "%s.%s", kind, key);
	if (!strcmp(name, "event.refcount"))
		return (number_in(record, "parent") ?
				!number_in(record, "detached") :
				!says(record, "state", "dead")) +
		       referring(records, "event", "parent", id, "") +
		       referring(records, "event", "aux_event", id, "") +
		       number_in(record, "pending_work");
	if (!strcmp(name, "context.refcount"))
		return !says(record, "task_state", "gone") +
		       referring(records, "event", "context", id, "") +
		       referring(records, "context", "parent", id, "");
	if (!strcmp(name, "context.nr_events"))
		return referring(records, "event", "context", id, "detached");
	if (!strcmp(name, "holder.file_refs"))
		return referring(records, "holder", "event",
				 number_in(record, "event"), "");
	if (!strcmp(name, "user.charged"))
		return number_in(record, "in_buffers");
	if (!strcmp(name, "user.in_buffers"))
		return number_in(record, "charged");
	if (!strcmp(name, "task.tid"))
		return number_in(record, "pid");
	if (!strcmp(name, "task.pid"))
		return number_in(record, "tid");
	return 0;
}

/* The first key that the reader would miss in @object, or NULL. */
static const struct field *missing_key(const struct record_kind *kind,
				       struct json_object *object)
{
	void *strings = NULL;
	void *record = xcalloc(1, kind->size);
	const struct field *field;

	record_fill(kind, record, object, &strings);
	field = record_lacks(kind, record, object, false);
	free(record);
	tdestroy(strings, free);
	return field;
}

static void supply_keys(struct json_object *records, struct json_object *record)
{
	const char *kind =
		json_object_get_string(json_object_object_get(record,
							      "record"));
	struct json_object *defaults = json_new(), *value;
	const char *members = default_members;
	const struct field *field;

	take_members(&members, defaults);
	while (record_kind_named(kind) &&
	       (field = missing_key(record_kind_named(kind), record)) &&
	       !json_object_object_get_ex(record, field->name, NULL)) {
		if (json_object_object_get_ex(defaults, field->name, &value))
			json_put(record, field->name, json_object_get(value));
		else if (field->type == FIELD_FLAG)
			json_put_flag(record, field->name, false);
		else if (field->type == FIELD_TEXT || field->type == FIELD_WORD)
			json_put_text(record, field->name, "unknown");
		else
			json_put_number(record, field->name,
					balance(records, record, kind,
						field->name));
	}
	json_object_put(defaults);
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
	for (size_t i = 0; i < count; i++) {
		struct json_object *record =
			json_object_array_get_idx(records, i);

		supply_keys(records, record);
		fprintf(out, "%s\n", json_line(record));
	}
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
