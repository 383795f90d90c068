// SPDX-License-Identifier: GPL-2.0-only
/* Snapshots as people really save them, and as they get damaged. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "header.h"
#include "lib/text.h"
#include "snapshot/parse.h"

#define BORN "\"state\":\"uninstalled\",\"origin\":\"open\","
#define OPENING "{\"record\":\"event\"," BORN
#define EVENT OPENING "\"id\":7,\"kind\":\"cpu-clock\",\"cpu\":1}"
#define END(count) "{\"record\":\"end\",\"count\":" #count "}"
#define AROUND(line) HEADER "\n" line "\n" END(2) "\n"

static const struct snapshot *snap;

/* Returns the error, or "" with the snapshot in @snap. */
static const char *read_bytes(const char *bytes, size_t size)
{
	FILE *in = must(fmemopen((void *)bytes, size, "r"));
	char *error;

	snap = until_exit(snapshot_read(in, "f", NULL, &error));
	fclose(in);
	assert_true(!snap != !error);
	return until_exit(error) ?: "";
}

static const char *read_text(const char *text)
{
	return read_bytes(text, strlen(text));
}

static void untidy_files_read_like_clean_ones(void **state)
{
	static const char *const files[] = {
		AROUND(EVENT),
		HEADER "\n" EVENT "\n" END(2),
		HEADER "\r\n" EVENT "\r\n" END(2) "\r\n",
		HEADER "\r\r\n" EVENT "\r\r\n" END(2) "\r\r\n",
		"\xef\xbb\xbf" AROUND(EVENT),
		"\n" HEADER "\n\n \t\n  " EVENT " \t\n" END(2) "\n\n",
		"[    1.000000] before\n" HEADER
		"\n<4>[12345.678901] {x}\n" EVENT
		"\n" END(2) "\n[    2.000000][  T812] after\n",
		AROUND("{" BORN
		       "\"cpu\":1,\"kind\":\"cpu-clock\",\"id\":7,\"record\":\"event\"}"),
		AROUND("{ \"record\": \"event\", " BORN " \"id\": 7, \"kind\": "
		       "\"cpu\\u002dclock\", \"cpu\": 1 }"),
		AROUND(OPENING
		       "\"id\":7,\"new\":[{\"id\":8}],"
		       "\"kind\":\"cpu-clock\",\"cpu\":1,\"parent\":null}"),
		HEADER "\n{\"record\":\"later\",\"id\":\"x\"}\n" EVENT
		       "\n" END(3),
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		assert_string_equal(read_text(files[i]), "");
		assert_int_equal(snap->events.count, 1);
		assert_string_equal(snapshot_event(snap, 7)->kind, "cpu-clock");
		assert_int_equal(snapshot_event(snap, 7)->cpu, 1);
		assert_false(known(snapshot_event(snap, 7)->parent));
	}
}

static void damage_is_named_with_its_line(void **state)
{
	static const char *const cases[][2] = {
		{ "\n", "empty" },
		{ "root:x:0:0\n", "f:1: not a perfaudit snapshot" },
		{ "{\"name\":1}\n", "f:1: not a perfaudit snapshot" },
		{ EVENT "\n",
		  "f:1: not a perfaudit snapshot (it does not begin" },
		{ "{\n  \"record\": \"header\"\n}\n", "jq -c" },
		{ "\xff\xfe{", "f:1: UTF-16" },
		{ "\x1f\x8b\x08", "gunzip" },
		{ HEADER "\r" END(1) "\r", "CR alone" },
		{ HEADER_UP_TO_LOAD_ID "\"a\",\"page_size\":7}\n",
		  "page_size" },
		{ "{\"record\":\"header\",\"cpus\":[],\"format\":2}\n",
		  "upgrade the tools" },
		{ "{\"record\":\"header\",\"format\":0}\n",
		  "upgrade the module" },
		{ HEADER "\n" EVENT "\n", "f:2: truncated" },
		{ HEADER "\n{\"record\":\"eve", "f:2: truncated" },
		{ HEADER "\n" END(2), "f:2: the end counts 2 records but 1" },
		{ HEADER "\n" EVENT "\n" END(1), "lines were added" },
		{ HEADER "\n{\"record\":\"end\"}", "f:2: the end's \"count\"" },
		{ AROUND(EVENT) AROUND(EVENT), "f:4: a second snapshot" },
		{ AROUND(EVENT) EVENT, "f:4: text after" },
		{ AROUND("# ls"), "f:2: neither a record" },
		{ AROUND(EVENT EVENT), "f:2: not valid JSON" },
		{ AROUND("{\"record\":\"ev[   12.500000] eth0: up\nent\"}"),
		  "f:2: a kernel message splits" },
		{ AROUND("{\"record\":\"event\"}"),
		  "f:2: this event has no \"id\"" },
		{ AROUND("{\"record\":\"event\",\"id\":\"7\"}"),
		  "\"id\" must be a whole" },
		{ AROUND("{\"record\":\"event\",\"id\":1e3}"),
		  "\"id\" must be a whole" },
		{ AROUND("{\"record\":\"event\",\"id\":9223372036854775808}"),
		  "smaller" },
		{ AROUND("{\"record\":\"task\",\"pid\":4294967297}"),
		  "smaller" },
		{ AROUND("{\"record\":\"task\",\"comm\":5}"),
		  "\"comm\" must be text" },
		{ AROUND("{\"record\":\"task\",\"ipc_lock\":1}"),
		  "true or false" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_contains(read_text(cases[i][0]), cases[i][1]);
}

static void a_serial_log_reads_like_the_file(void **state)
{
	assert_string_equal(read_text("SeaBIOS (version 1.16)\r\n[    0.000000] Linux version 6\r\n"
				      "/ # perfaudit snapshot\r\n\x1b[?2004l" HEADER
				      "\r\n"
				      "random: crng init done\r\n" EVENT
				      "\r\n" END(2) "\r\n/ # poweroff\r\n"),
			    "");
	assert_int_equal(snap->events.count, 1);
}

static void every_truncation_is_refused(void **state)
{
	static const char whole[] = AROUND(EVENT);

	for (size_t size = 1; size < strlen(whole) - 1; size++)
		assert_contains(read_bytes(whole, size), "truncated");
}

static void nul_does_not_hide_the_rest_of_a_line(void **state)
{
	static const char text[] = AROUND(EVENT "\0" EVENT);

	assert_contains(read_bytes(text, sizeof(text) - 1), "f:2: a NUL");
}

static const char *with_line_of(int length)
{
	static const char start[] =
		"{\"record\":\"stack\",\"id\":1,\"space\":\"user\",\"frames\":\"";
	int padding = length - (int)strlen(start) - 2;

	return read_text(scratch(AROUND("%s%*s\"}"), start, padding, ""));
}

static void limits_are_exact(void **state)
{
	assert_string_equal(with_line_of(MAX_LINE_BYTES), "");
	assert_contains(with_line_of(MAX_LINE_BYTES + 1), "f:2: longer than");
	assert_string_equal(read_text(AROUND("{\"record\":\"x\",\"a\":[[[[[[[1]]]]]]]}")),
			    "");
	assert_contains(read_text(AROUND("{\"record\":\"x\",\"a\":[[[[[[[[1]]]]]]]]}")),
			"f:2: nested deeper than the limit of 8");
}

static void values_do_not_carry_over_to_the_next_record(void **state)
{
	const char *text = HEADER
		"\n" OPENING "\"id\":1,\"cpu\":1,"
		"\"kind\":\"a\",\"detached\":true}\n" OPENING
		"\"id\":2,\"cpu\":12,\"kind\":\"a,\"}\n" OPENING
		" \"id\":3,\"cpu\":5,\"kind\":\"b\"}\n" OPENING
		"\"id\":4,\"cpu\":12,\"kind\":\"a,\"}\n" OPENING
		"\"id\":5,\"cpu\":3,\"cpu\":12}\n" END(6);
	const struct event *e;

	assert_string_equal(read_text(text), "");
	e = snap->events.at;
	assert_int_equal(e[1].cpu, 12);
	assert_false(e[1].detached);
	assert_int_equal(e[2].cpu, 5);
	assert_int_equal(e[3].cpu, 12);
	assert_ptr_equal(e[3].kind, e[1].kind);
	assert_int_equal(e[4].cpu, 12);
	assert_null(e[4].kind);
}

static void numbers_stay_exact_and_text_is_decoded(void **state)
{
	snap = sketch_snapshot("event id=9223372036854775807 count=-9007199254740993 "
			       "kind='a\\x5cx41\\xff\\x00\\x4' state=later");
	assert_true(snap->events.at->id == INT64_MAX);
	assert_true(snap->events.at->count == -9007199254740993);
	assert_string_equal(snap->events.at->kind, "a\\x41\xff\\x00\\x4");
	assert_int_equal(snap->events.at->state, STATE_UNKNOWN);
}

static void large_input_keeps_every_record_and_line_number(void **state)
{
	const int events = 40000;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	fputs(HEADER "\n", out);
	for (int id = events; id; id--)
		fprintf(out, OPENING "\"id\":%d,\"kind\":\"%*d\"}\n", id,
			250 + id % 13, id % 7);
	fprintf(out, "{\"record\":\"end\",\"count\":%d}\n", events + 1);
	fclose(out);

	assert_string_equal(read_text(until_exit(text)), "");
	assert_int_equal(snap->events.count, events);
	for (int id = 1; id <= events; id++)
		assert_string_equal(snapshot_event(snap, id)->kind,
				    scratch("%*d", 250 + id % 13, id % 7));
	*strstr(text, "\"id\":5,") = '?';
	assert_contains(read_text(text), "f:39997: not valid JSON");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(untidy_files_read_like_clean_ones),
		cmocka_unit_test(damage_is_named_with_its_line),
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(a_serial_log_reads_like_the_file),
		cmocka_unit_test(nul_does_not_hide_the_rest_of_a_line),
		cmocka_unit_test(limits_are_exact),
		cmocka_unit_test(values_do_not_carry_over_to_the_next_record),
		cmocka_unit_test(numbers_stay_exact_and_text_is_decoded),
		cmocka_unit_test(large_input_keeps_every_record_and_line_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
