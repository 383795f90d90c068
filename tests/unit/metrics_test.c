// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/stat.h>

#include "harness.h"
#include "lib/text.h"

static const char *metrics_of(const char *sketch)
{
	struct outcome outcome =
		perfaudit("metrics", "--from", sketch_file(sketch));

	assert_int_equal(outcome.status, 0);
	return outcome.out;
}

static int lines_starting(const char *text, const char *start)
{
	int count = 0;

	for (; (text = strstr(text, scratch("\n%s", start))); text++)
		count++;
	return count;
}

static void use_is_in_bytes_beside_the_allowance(void **state)
{
	const char *text =
		metrics_of("header refusals=4 unix_time=1700000000;"
			   "user uid=0 charged=0 allowance=258 in_buffers=0;"
			   "user uid=1000 counter=perf_mlock charged=9 allowance=258 in_buffers=9");

	assert_contains(text, "\nperfaudit_up 1\n");
	assert_contains(text, "user_charged_bytes{uid=\"1000\"} 36864\n");
	assert_contains(text, "user_allowance_bytes{uid=\"1000\"} 1056768\n");
	assert_lacks(text, "uid=\"0\"");
	assert_contains(text, "# TYPE perfaudit_refusals_total counter\n"
			      "perfaudit_refusals_total 4\n");
	assert_contains(text, "timestamp_seconds 1700000000\n");
	assert_contains(text, "{verdict=\"clean\"} 1\n");
	assert_contains(text, "findings{class=\"leaked-event\"} 0\n");
}

static void lost_records_are_never_clean(void **state)
{
	const char *text =
		metrics_of("header complete=false; loss name=table_full count=3 pending");

	assert_contains(text, "\nperfaudit_view_complete 0\n");
	assert_contains(text, "losses_total{loss=\"table_full\"} 3\n");
	assert_contains(text, "{verdict=\"clean\"} 0\n");
	assert_contains(text, "{verdict=\"inconclusive\"} 1\n");
}

static void labels_stay_bounded_and_totals_whole(void **state)
{
	const char *sketch = "user uid=7 charged=-500", *text;

	for (int i = 1; i <= 100; i++)
		sketch = scratch("%s; user uid=%d charged=%d;"
				 "event id=%d origin=open pmu=pmu%d;"
				 "event id=%d origin=inherit pmu=software",
				 sketch, 1000 + i, i, 2 * i, i, 2 * i + 1);
	text = metrics_of(sketch);
	assert_int_equal(lines_starting(text, "perfaudit_events{"), 21);
	assert_contains(text, "{kind=\"software\",origin=\"inherit\"} 100\n");
	assert_contains(text, "{kind=\"other\",origin=\"open\"} 81\n");
	assert_int_equal(lines_starting(text, "perfaudit_user_charged"), 20);
	assert_contains(text, "{uid=\"7\"} -2048000\n");
	assert_contains(text, "{uid=\"1100\"}");
	assert_contains(text, "\nperfaudit_users_omitted 81\n");
}

static void text_stays_inside_its_label(void **state)
{
	assert_contains(metrics_of("event id=1 origin=open pmu='a\\x22} 1\\x0ab'"),
			"{kind=\"a\\\"} 1\\\\x0ab\",origin=\"open\"} 1\n");
}

static void a_file_is_replaced_whole_or_left_alone(void **state)
{
	const char *path = temporary_file("old\n");
	struct stat status;

	assert_int_equal(perfaudit("metrics", "--from", temporary_file("{"),
				   path)
				 .status,
			 2);
	assert_string_equal(file_content(path), "old\n");

	umask(077);
	assert_int_equal(perfaudit("metrics", "--from", sketch_file(""), path)
				 .status,
			 0);
	assert_string_equal(file_content(path), metrics_of(""));
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0644);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(use_is_in_bytes_beside_the_allowance),
		cmocka_unit_test(lost_records_are_never_clean),
		cmocka_unit_test(labels_stay_bounded_and_totals_whole),
		cmocka_unit_test(text_stays_inside_its_label),
		cmocka_unit_test(a_file_is_replaced_whole_or_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
