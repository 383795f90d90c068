// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "harness.h"
#include "lib/text.h"

#define PERF "task pid=5 tid=5 start_ns=1 comm=perf uid=1000 opened=1 held=1;"
#define EVENT(id, more)                                              \
	"event id=" #id " kind=cpu-clock origin=open creator_pid=5 " \
	"creator_comm=perf creator_uid=1000 " more ";"
#define diff(old, new, ...) \
	perfaudit("diff", sketch_file(old), sketch_file(new), ##__VA_ARGS__)

static void assert_same(const char *old, const char *new)
{
	struct outcome outcome = diff(old, new);

	assert_string_equal(outcome.out, "");
	assert_string_equal(outcome.err, "");
	assert_int_equal(outcome.status, 0);
}

static void assert_differs(const char *old, const char *new, const char *text)
{
	struct outcome outcome = diff(old, new);

	assert_contains(outcome.out, text);
	assert_int_equal(outcome.status, 1);
}

static void idle_motion_is_no_difference(void **state)
{
	assert_same("event id=1 state=active age_ms=1 count=1 enabled_ns=1 refcount=1 context=1;"
		    "context id=1 pid=5 tid=5 comm=a refcount=3 nr_events=1;"
		    "context id=2 pid=6 tid=6 comm=b refcount=2 nr_events=1 parent=1;"
		    "task pid=5 tid=5 comm=a watching=1 context=1 context_refs=3;"
		    "task pid=6 tid=6 comm=b watching=1 context=2 context_refs=2;"
		    "buffer id=1 refcount=1 aux_refcount=1 age_ms=1;"
		    "counter name=perf_sched_count value=1 events=0",
		    "event id=1 state=inactive age_ms=9 count=9 "
		    "enabled_ns=9 refcount=2 pending_work context=1 "
		    "churn=2;"
		    "context id=1 pid=6 tid=6 comm=b refcount=4 pins=1 nr_events=1;"
		    "context id=2 pid=5 tid=5 comm=a refcount=2 nr_events=1 parent=1;"
		    "task pid=5 tid=5 comm=a watching=1 context=2 context_refs=2;"
		    "task pid=6 tid=6 comm=b watching=1 context=1 context_refs=3;"
		    "buffer id=1 refcount=2 aux_refcount=2 aux_active age_ms=9;"
		    "counter name=perf_sched_count value=0 events=0");
}

static void bystanders_are_no_difference(void **state)
{
	assert_same("task pid=7 tid=7 comm=ls; task pid=8 tid=8 mm=3 "
		    "start_ns=50 pinned_vm=0 locked_vm=0;"
		    "user uid=1 counter=locked_vm charged=0; context id=1 "
		    "cpu=1 refcount=1 nr_events=0",
		    "task pid=9 tid=9 comm=ps; task pid=8 tid=8 mm=3 "
		    "start_ns=50 pinned_vm=64 locked_vm=9;"
		    "operation seq=1 op=unmap mm=3 time_ns=40;"
		    "user uid=1 counter=locked_vm charged=64 in_buffers=0; user uid=2 "
		    "counter=perf_mlock charged=0");
}

static void every_kind_of_object_is_compared(void **state)
{
	assert_differs(EVENT(1, "refcount=1"), EVENT(1, "refcount=2"),
		       "1 changed: refcount 1 -> 2");
	assert_differs(EVENT(1, "state=inactive"), EVENT(1, "state=off"),
		       "state active -> off");
	assert_differs(EVENT(1, "") "holder event=1 via=fd pid=5", EVENT(1, ""),
		       "holders 1 -> 0, holder_pid 5 -> none");
	assert_differs("context id=1 task_state=live",
		       "context id=1 task_state=gone",
		       "task_state live -> gone");
	assert_differs("",
		       "buffer id=1 data_pages=8 aux_pages=4 user_pages=9 aux_user_pages=4",
		       "1 appeared: data_pages 0 -> 8, aux_pages 0 -> 4, user_pages 0 -> 13");
	assert_differs("task pid=5 tid=5 start_ns=1 opened=0", PERF,
		       "1 changed: opened 0 -> 1");
	assert_differs("", "user uid=1 counter=perf_mlock charged=3",
		       "charged 0 -> 3");
	assert_differs("", "user uid=1 counter=locked_vm charged=3 shift=3",
		       "charged 0 -> 3");
	assert_differs("counter name=nr_mmap_events value=0",
		       "counter name=nr_mmap_events value=1", "value 0 -> 1");
}

/* Without buffer_layout, a buffer older than the module has no numbers. */
static void a_missing_key_is_unknown(void **state)
{
	const char *bare = "buffer id=1";
	const char *full = "buffer id=1 data_pages=8 refcount=1";
	const char *rebooted =
		"header boot_id=b; buffer id=1 data_pages=8 refcount=1";
	const struct outcome texts[] = { diff(bare, full),
					 diff(bare, full, "-d"),
					 diff(bare, rebooted) };
	const char *json = diff(full, bare, "-dJ").out;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_contains(texts[i].out, "\n? buffer");
		assert_contains(texts[i].out,
				" data_pages unknown -> 8, refcount unknown -> 1\n");
		assert_int_equal(texts[i].status, 0);
	}
	assert_json(json, "/different", "false");
	assert_json(json, "/groups/0/changed", "0");
	assert_json(json, "/groups/0/changes", "{}");
	assert_json(json, "/groups/0/totals/data_pages",
		    "{\"old\":8,\"new\":null}");
	assert_json(json, "/objects/0/new/data_pages", "null");
	assert_same(bare, bare);
	assert_differs("", bare, "1 appeared: data_pages 0 -> unknown");
	assert_differs("task pid=5 tid=5",
		       "task pid=5 tid=5 pinned_vm=-1 locked_vm=0 opened=1; buffer id=1",
		       "-1 page (was unknown)");
}

static void an_unknown_total_hides_no_change(void **state)
{
	assert_differs("buffer id=1; buffer id=2 data_pages=2",
		       "buffer id=1 data_pages=8; buffer id=2 data_pages=4",
		       "1 changed: data_pages unknown -> 12, data_pages 2 -> 4\n");
}

static void an_unlisted_counter_is_unknown(void **state)
{
	const char *listed = "counter name=nr_mmap_events value=2";

	assert_contains(diff(listed, "").out, " value 2 -> unknown\n");
	assert_int_equal(diff(listed, "").status, 0);
	assert_contains(diff("header boot_id=b", listed).out,
			" value unknown -> 2\n");
}

static void pages_left_pinned_by_perf_show(void **state)
{
	assert_differs("task pid=8 tid=8 mm=3 start_ns=10 pinned_vm=0",
		       "task pid=8 tid=8 mm=3 start_ns=10 pinned_vm=64;"
		       "operation seq=1 op=unmap mm=4 paid_mm=3 time_ns=40",
		       "pinned_vm 0 -> 64");
}

static void negative_balances_stand_out(void **state)
{
	const char *old = "task pid=6 tid=6 comm=kid pinned_vm=0";
	const char *new = "task pid=6 tid=6 comm=kid pinned_vm=-767;"
			  "task pid=6 tid=7 comm=kid pinned_vm=-767 watching=1;"
			  "user uid=9 counter=perf_mlock charged=-256";
	struct outcome text = diff(old, new), json = diff(old, new, "--json");

	assert_contains(text.out,
			"\n! pinned_vm of kid[6] is negative: -767 pages (was 0)\n");
	assert_contains(text.out,
			"\n! perf_mlock of uid 9 is negative: -256 pages\n");
	assert_contains(text.out, "1 changed: pinned_vm 0 -> -767");
	assert_json(json.out, "/negative/1/new", "-767");
	assert_null(json_at(json.out, "/negative/2"));
	assert_lacks(diff(new, old).out, "negative");
}

static void turnover_is_told_from_growth(void **state)
{
	const char *old = EVENT(1, "") EVENT(2, "");

	assert_differs(old, EVENT(3, "") EVENT(4, ""),
		       "2 appeared, 2 vanished (turnover, no growth)");
	assert_differs(old, EVENT(2, "") EVENT(3, "") EVENT(4, "") EVENT(5, ""),
		       "3 appeared, 1 vanished (turnover 1, growth +2)");
	assert_differs(PERF,
		       "task pid=5 tid=5 start_ns=2 comm=perf uid=1000 opened=1 held=1",
		       "1 appeared, 1 vanished");
}

static void alike_events_are_one_line(void **state)
{
	const char *many = EVENT(1, "");
	struct outcome outcome;

	for (int id = 2; id <= 801; id++)
		many = scratch("%s event id=%d kind=cpu-clock origin=inherit "
			       "parent=1 creator_pid=%d;",
			       many, id, id);
	outcome = diff(EVENT(1, ""), many);
	assert_string_equal(strstr(outcome.out, "  OBJECT"),
			    "  OBJECT COMMAND PID  UID KIND                  CHANGE\n"
			    "+ event  perf      5 1000 cpu-clock (inherited) "
			    "800 appeared\n");
}

static void opposite_changes_do_not_cancel(void **state)
{
	assert_differs(EVENT(1, "refcount=1") EVENT(2, "refcount=2"),
		       EVENT(1, "refcount=2") EVENT(2, "refcount=1"),
		       "2 changed: refcount differs in 2");
}

static void detail_names_each_object(void **state)
{
	const char *old = EVENT(1, "") EVENT(2, "refcount=1") EVENT(3, "");
	const char *new = EVENT(2, "refcount=3") EVENT(3, "") EVENT(4, "");
	struct outcome json = diff(old, new, "-dJ");

	assert_string_equal(strstr(diff(old, new, "--detail").out, "- event"),
			    "- event   1 perf      5 1000 cpu-clock vanished\n"
			    "~ event   2 perf      5 1000 cpu-clock refcount 1 -> 3\n"
			    "+ event   4 perf      5 1000 cpu-clock appeared\n");
	assert_json(json.out, "/objects/0/new", "null");
	assert_json(json.out, "/objects/1/new/refcount", "3");
	assert_json(json.out, "/groups/0/changes/refcount",
		    "{\"count\":1,\"old\":1,\"new\":3}");
}

static void filters_select_by_any_role(void **state)
{
	const char *new =
		EVENT(1,
		      "target_pid=6") "holder event=1 via=fd pid=5;"
				      "holder event=1 via=mapping pid=7;"
				      "event id=2 kind=other creator_pid=8 creator_uid=0;"
				      "task pid=9 tid=9";
	static const char *const filters[] = { "-p5", "-p6", "-p7", "-u1000" };
	struct outcome outcome;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		outcome = diff("", new, filters[i]);
		assert_contains(outcome.out, "cpu-clock");
		assert_lacks(outcome.out, "other");
	}
	assert_lacks(diff("", new, "--uid", "root").out, "cpu-clock");
	outcome = diff("", new, "--pid", "9");
	assert_int_equal(outcome.status, 0);
	assert_string_equal(outcome.err, "");
	assert_contains(diff("", new, "--pid", "10").err, "nothing in either");
}

static void a_filter_selects_the_copies_of_what_it_holds(void **state)
{
	const char *old = EVENT(1, "") "holder event=1 via=fd pid=7 tid=8;";
	const char *new =
		EVENT(1,
		      "") "holder event=1 via=fd pid=7 tid=8;"
			  "event id=2 origin=inherit parent=1 creator_pid=9;";

	assert_int_equal(diff(old, new, "-p7").status, 1);
	assert_int_equal(diff(old, new, "-p8").status, 1);
	assert_int_equal(diff(old, new, "-p9").status, 1);
	assert_int_equal(diff(old, new, "-p10").status, 0);
}

static void pid_means_the_holders_that_who_shows(void **state)
{
	const char *new =
		"event id=1 kind=linked origin=open; holder event=1 via=bpf_link bpf_id=3;"
		"event id=2 kind=mapped origin=open; holder event=2 via=bpf_map bpf_id=3;"
		"event id=3 kind=traced origin=kernel handler=ptrace_triggered target_tid=4;"
		"task pid=4 tid=4 tracer=9;"
		"bpf_reference via=bpf_link bpf_id=3 pid=7 fd=3;"
		"bpf_reference via=bpf_link bpf_id=3 pid=17 fd=3;"
		"bpf_reference via=bpf_map bpf_id=3 pid=8 fd=3";
	static const char *const cases[][2] = { { "-p7", "linked" },
						{ "-p17", "linked" },
						{ "-p8", "mapped" },
						{ "-p9", "traced" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *by_diff = diff("", new, "-J", cases[i][0]).out;
		const char *by_who = perfaudit("who", "-J", cases[i][0],
					       "--from", sketch_file(new))
					     .out;
		const char *kind = scratch("\"%s\"", cases[i][1]);

		assert_json(by_diff, "/groups/0/kind", kind);
		assert_json(by_who, "/groups/0/kind", kind);
		assert_null(json_at(by_diff, "/groups/1"));
		assert_null(json_at(by_who, "/groups/1"));
	}
}

static void other_boots_are_compared_by_totals(void **state)
{
	const char *rebooted =
		"header boot_id=b load_id=b;"
		"user uid=1 counter=perf_mlock charged=2 in_buffers=2;" EVENT(9,
									      "refcount=1");
	const char *good =
		EVENT(1,
		      "refcount=1") "user uid=1 counter=locked_vm charged=2 in_buffers=2";
	struct outcome outcome;

	outcome = diff(good, rebooted);
	assert_int_equal(outcome.status, 0);
	assert_contains(outcome.out, "Different boots: compared by totals");
	outcome = diff(good, "header load_id=b;" EVENT(1, "") EVENT(2, ""));
	assert_contains(outcome.out, "Different loads");
	assert_contains(outcome.out, "1 more than 1\n");
	outcome = diff(EVENT(1, "refcount=1"),
		       "header boot_id=b;" EVENT(9, "refcount=2"), "--json");
	assert_int_equal(outcome.status, 1);
	assert_json(outcome.out, "/compared_by", "\"totals\"");
	assert_json(outcome.out, "/groups/0/totals/refcount/new", "2");
	assert_json(outcome.out, "/groups/0/appeared", "null");
}

static void incomplete_snapshots_are_said_to_be(void **state)
{
	const char *lossy =
		"header complete=false; loss name=table_full pending; loss name=no_memory";

	assert_contains(diff("", lossy).err, "is incomplete (table_full)");
	assert_json(diff(lossy, "", "--json").out, "/old/complete", "false");
}

static void hostile_names_stay_text(void **state)
{
	const char *new =
		"task pid=5 tid=5 pinned_vm=-1 comm='\"\\x0a\\x1b[2J\\xff\\x5c%n'";

	assert_contains(diff("", new).out, " \"\\x0a\\x1b[2J\\xff\\x5c%n ");
	assert_lacks(diff("", new, "--detail").out, "\033");
	assert_json(diff("", new, "--json").out, "/groups/0/command",
		    "\"\\\"\\\\x0a\\\\x1b[2J\\\\xff\\\\x5c%n\"");
}

static void colour_is_only_on_request(void **state)
{
	assert_contains(diff("", PERF, "--color").out, "\033[32m+");
	assert_lacks(diff("", PERF, "--color=auto").out, "\033");
}

static void assert_trouble(struct outcome outcome, const char *text)
{
	assert_int_equal(outcome.status, 2);
	assert_string_equal(outcome.out, "");
	assert_contains(outcome.err, text);
}

static void bad_arguments_are_trouble(void **state)
{
	const char *good = sketch_file("");

	assert_trouble(perfaudit("diff", good), "give two snapshots");
	assert_trouble(perfaudit("diff", "-", "-"), "only one");
	assert_trouble(perfaudit("diff", good, "-"), "standard input: empty");
	assert_trouble(perfaudit("diff", good, "/"), "Is a directory");
	assert_trouble(perfaudit("diff", good, temporary_path("\033")),
		       "\\x1b: No such file");
	assert_trouble(diff("", "", "--pid", "12x"), "--pid takes a number");
	assert_trouble(diff("", "", "--uid", "no such"), "no user 'no such'");
	assert_trouble(diff("", "", "--color=pink"), "auto, always or never");
	assert_trouble(diff("", "", "--what"), "Try 'perfaudit diff --help'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idle_motion_is_no_difference),
		cmocka_unit_test(bystanders_are_no_difference),
		cmocka_unit_test(every_kind_of_object_is_compared),
		cmocka_unit_test(a_missing_key_is_unknown),
		cmocka_unit_test(an_unknown_total_hides_no_change),
		cmocka_unit_test(an_unlisted_counter_is_unknown),
		cmocka_unit_test(pages_left_pinned_by_perf_show),
		cmocka_unit_test(negative_balances_stand_out),
		cmocka_unit_test(turnover_is_told_from_growth),
		cmocka_unit_test(alike_events_are_one_line),
		cmocka_unit_test(opposite_changes_do_not_cancel),
		cmocka_unit_test(detail_names_each_object),
		cmocka_unit_test(filters_select_by_any_role),
		cmocka_unit_test(a_filter_selects_the_copies_of_what_it_holds),
		cmocka_unit_test(pid_means_the_holders_that_who_shows),
		cmocka_unit_test(other_boots_are_compared_by_totals),
		cmocka_unit_test(incomplete_snapshots_are_said_to_be),
		cmocka_unit_test(hostile_names_stay_text),
		cmocka_unit_test(colour_is_only_on_request),
		cmocka_unit_test(bad_arguments_are_trouble),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
