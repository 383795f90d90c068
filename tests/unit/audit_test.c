// SPDX-License-Identifier: GPL-2.0-only
/* How passes add up to a verdict: live, since a baseline, and once saved. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "lib/text.h"
#include "verdict/saved.h"
#include "verdict/verdict.h"

#define EVENT "event id=7 origin=kernel state=active "
#define RIGHT EVENT "refcount=1"
#define WRONG EVENT "refcount=2"
#define HIDDEN EVENT "refcount=2 churn=1"
#define COUNTER "counter name=nr_mmap_events events=0 in_flight=0 "
#define MODULE "borrowed what=module name=m "
#define CGROUP "borrowed what=cgroup id=3 name=/a released "
#define REAPED \
	"borrowed what=task id=6 stray_refs=1 sure_refs=1 released refs=1"
#define UNINSTALLED "event id=7 state=uninstalled "
#define USER "user uid=1000 in_buffers=0 "
#define SHIFT "operation op=map uid=1000 user_shift=4 "
#define PASSES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static struct verdict verdict;
static char *saved;

static const char *pass_at(const char *sketch, int number)
{
	return scratch("%s;header time_ns=%d00000000", sketch, 3 * number);
}

/* Passes come 0.3 s apart, and the last sketch repeats for as long as needed. */
static void try_since(const char *const *before, const char *const *sketches)
{
	struct baseline baseline = { 0 };
	struct audit audit;
	size_t size;
	FILE *out;

	while (before &&
	       baseline_add(&baseline, snapshot_load(sketch_file(*before))))
		before += !!before[1];
	audit_begin(&audit, sketch_snapshot(pass_at(*sketches, 1)),
		    before ? &baseline : NULL);
	while (audit_is_open(&audit)) {
		assert_in_range(audit.passes, 1, 16);
		sketches += !!sketches[1];
		audit_add_later(&audit,
				sketch_snapshot(pass_at(*sketches,
							audit.passes + 1)));
	}
	verdict_free(&verdict);
	verdict_conclude(&verdict, &audit, NULL);

	out = must(open_memstream(&saved, &size));
	audit_save(&verdict.audit, out);
	fclose(out);
	until_exit(saved);
	baseline_free(&baseline);
}

#define try(...) try_since(NULL, PASSES(__VA_ARGS__))

static void assert_verdict(enum status status, int passes)
{
	assert_int_equal(verdict_status(&verdict), status);
	assert_int_equal(verdict.audit.passes, passes);
}

static void assert_excess(const char *excess)
{
	const char *json = reported_text(&verdict, "findings");

	assert_int_equal(verdict.findings.count, 1);
	assert_string_equal(json_at(json, "/0/excess"), excess);
}

static void assert_not_covered(const char *name)
{
	assert_int_equal(verdict_status(&verdict), STATUS_CLEAN);
	assert_contains(reported_text(&verdict, "not_covered"), name);
}

static void nothing_wrong_takes_one_pass(void **state)
{
	try(RIGHT " churn=5");
	assert_verdict(STATUS_CLEAN, 1);
	assert_string_equal(saved, "");
}

static void a_finding_takes_two_seconds(void **state)
{
	try(WRONG);
	assert_verdict(STATUS_FOUND, 8);
}

static void the_ledgers_word_takes_one_pass(void **state)
{
	try(SHIFT "seq=1");
	assert_verdict(STATUS_FOUND, 1);
}

static void one_right_pass_clears(void **state)
{
	try(WRONG, WRONG, WRONG, WRONG, WRONG, WRONG, WRONG, RIGHT, WRONG);
	assert_verdict(STATUS_CLEAN, 8);
	try(WRONG, "");
	assert_verdict(STATUS_CLEAN, 2);
	try(WRONG, EVENT "refcount=0");
	assert_verdict(STATUS_CLEAN, 2);
}

static void churn_hides_a_fault_only_while_it_lasts(void **state)
{
	try(EVENT "refcount=5 churn=9", HIDDEN, WRONG);
	assert_excess("1");
	try(HIDDEN, HIDDEN, HIDDEN, HIDDEN, HIDDEN, HIDDEN, WRONG);
	assert_excess("1");
	try(HIDDEN, HIDDEN, HIDDEN, HIDDEN, HIDDEN, HIDDEN, RIGHT);
	assert_int_equal(count_not_covered(&verdict, false), 0);
	try(EVENT "refcount=1000 locked");
	assert_verdict(STATUS_CLEAN, 8);
	assert_not_covered("busy");
}

static void occasional_wrong_passes_are_no_finding(void **state)
{
	try(WRONG, HIDDEN, WRONG, HIDDEN, WRONG, HIDDEN, WRONG, HIDDEN, WRONG);
	assert_not_covered("busy");
}

static void a_call_that_runs_all_the_while_hides_no_surplus(void **state)
{
	try(COUNTER "value=1 in_flight=2 recent=0",
	    COUNTER "value=0 in_flight=2 recent=0");
	assert_verdict(STATUS_CLEAN, 2);
	assert_int_equal(count_not_covered(&verdict, false), 0);
	try(COUNTER "value=1 in_flight=2 recent=0",
	    COUNTER "value=0 in_flight=2 recent=1");
	assert_not_covered("busy");
	try(COUNTER "value=1 in_flight=2 recent=0");
	assert_not_covered("busy");
	try(COUNTER "events=3 value=2 in_flight=2 recent=0");
	assert_not_covered("busy");
}

static void a_growing_leak_is_found(void **state)
{
	try(COUNTER "value=3", COUNTER "value=9",
	    COUNTER "value=30 in_flight=2");
	assert_excess("3");
}

#define CLOSING(n)                                                    \
	"event id=7 origin=open state=dead detached refcount=" #n ";" \
	"event id=8 parent=7 state=off refcount=1"

static void a_close_that_gets_on_is_no_leak(void **state)
{
	try(CLOSING(9), CLOSING(8), CLOSING(7), CLOSING(6), CLOSING(5),
	    CLOSING(4), CLOSING(3), CLOSING(2));
	assert_not_covered("busy");
	try(CLOSING(1));
	assert_excess("1");
}

static void a_loss_in_any_pass_is_inconclusive(void **state)
{
	try(WRONG, WRONG ";header complete=false;"
			 "loss name=stacks_dropped count=1 pending;"
			 "loss name=table_full count=1 pending");
	assert_verdict(STATUS_INCONCLUSIVE, 2);
	assert_string_equal(reported_text(&verdict, "reason"), "table_full");
	assert_int_equal(verdict.findings.count, 0);
	try(WRONG, WRONG ";header load_id=other");
	assert_string_equal(reported_text(&verdict, "reason"), "reloaded");
}

static void a_loss_told_to_another_reader_counts(void **state)
{
	try_since(PASSES("loss name=probes_off count=1"),
		  PASSES("loss name=probes_off count=2"));
	assert_string_equal(reported_text(&verdict, "reason"), "probes_off");
	try_since(PASSES("loss name=stacks_dropped count=1"),
		  PASSES("loss name=stacks_dropped count=2"));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES("header complete=false", ""), PASSES(""));
	assert_verdict(STATUS_CLEAN, 1);
}

static void without_births_no_retry_is_advised(void **state)
{
	try("header complete=false; feature name=births available=false needs=hooks");
	assert_int_equal(verdict_status(&verdict), STATUS_INCONCLUSIVE);
	assert_contains(reported_text(&verdict, "explanation"),
			"that needs hooks");
}

static void assert_advice(const char *setting, const char *loss, int64_t count,
			  const char *advice)
{
	try(scratch("header complete=false %s; loss name=%s count=%" PRId64
		    " pending",
		    setting, loss, count));
	assert_contains(reported_text(&verdict, "explanation"), advice);
}

static void only_a_value_that_the_module_takes_is_advised(void **state)
{
	assert_advice("reserve=1024", "no_memory", 6,
		      "reserve is 1024, and 1030 would have held");
	assert_advice("reserve=1024", "no_memory", 1047552,
		      "and 1048576 would have held");
	assert_advice("reserve=1024", "no_memory", 1047553,
		      "and can be raised to 1048576");
	assert_advice("reserve=1048576", "no_memory", 1, "cannot be raised");
	/* The hook of an unmap has room for half as many. */
	assert_advice("sleepers=1024", "probes_missed", 8,
		      "and 1040 would have held");
	assert_advice("sleepers=8", "probes_missed", 8,
		      "and 80 would have held");
	assert_advice("sleepers=1024", "probes_missed", INT64_MAX,
		      "and can be raised to 65536");
	assert_advice("sleepers=70000", "probes_missed", 1, "cannot be raised");
	assert_advice("max_objects=256", "table_full", INT64_MAX,
		      "and can be raised to 4294967295");
}

#define UNFOUND_MAPPING "event id=7 mmap_count=1 buffer=3;"

static void only_a_task_that_stays_unread_is_inconclusive(void **state)
{
	try(UNFOUND_MAPPING "task pid=5 tid=5 maps_unread",
	    UNFOUND_MAPPING "task pid=6 tid=6 maps_unread");
	assert_verdict(STATUS_CLEAN, 2);
	try(UNFOUND_MAPPING "task pid=5 tid=5 maps_unread");
	assert_string_equal(reported_text(&verdict, "reason"), "maps_unread");
	try("task pid=5 tid=5 maps_unread");
	assert_int_equal(verdict_status(&verdict), STATUS_CLEAN);
}

static void only_what_is_new_counts_since_a_baseline(void **state)
{
	try_since(PASSES(WRONG), PASSES(WRONG));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES(HIDDEN, WRONG), PASSES(WRONG));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES("event id=7 state=uninstalled"),
		  PASSES("event id=7 state=vanished"));
	assert_verdict(STATUS_CLEAN, 1);
	/* A reference too many is a leak once its event is closed. */
	try_since(PASSES("event id=7 origin=open state=active refcount=2; holder event=7 via=fd"),
		  PASSES("event id=7 origin=open state=dead detached refcount=1"));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES(COUNTER "value=3"), PASSES(COUNTER "value=2"));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES(COUNTER "value=3"), PASSES(COUNTER "value=5"));
	assert_excess("2");
	try_since(PASSES(COUNTER "value=3"), PASSES(COUNTER "value=-1"));
	assert_excess("-1");
}

static void what_a_busy_baseline_may_have_had_is_not_new(void **state)
{
	static const struct {
		const char *before, *after;
	} cases[] = {
		{ HIDDEN, WRONG },
		{ UNINSTALLED "churn=1", UNINSTALLED },
		{ COUNTER "value=3 in_flight=3", COUNTER "value=3" },
		{ COUNTER "value=-3 in_flight=3", COUNTER "value=-3" },
		/* The running calls happened to cancel it out. */
		{ COUNTER "value=0 in_flight=3", COUNTER "value=3" },
		{ MODULE "refs=2 stray_refs=3 churn=1",
		  MODULE "refs=3 stray_refs=3" },
		{ MODULE "refs=3 stray_refs=2 churn=1",
		  MODULE "refs=2 stray_refs=2" },
		{ MODULE "refs=3 stray_refs=0 churn=1",
		  MODULE "refs=3 stray_refs=3" },
		{ MODULE "refs=4 stray_refs=3 foreign_refs=1",
		  MODULE "refs=3 stray_refs=3" },
		{ "task pid=5 tid=5;" UNINSTALLED "opening creator_pid=5",
		  UNINSTALLED },
		{ "event id=7 cgroup_id=3;" CGROUP "refs=1 churn=1",
		  CGROUP "refs=1" },
		{ "event id=7 target_tid=6 target_state=reaped;" REAPED,
		  REAPED },
		{ USER "charged=13 unpriced", USER "charged=4" },
		/* Part of the old surplus was a running call's. */
		{ COUNTER "value=5 in_flight=3", COUNTER "value=4" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		try_since(PASSES(cases[i].before), PASSES(cases[i].after));
		assert_int_equal(verdict_status(&verdict), STATUS_CLEAN);
		assert_not_covered("busy");
	}
}

static void what_a_busy_baseline_cannot_have_had_is_new(void **state)
{
	/* The count had a margin, but the event had not leaked. */
	try_since(PASSES("event id=7 origin=open state=active refcount=1 churn=1"),
		  PASSES("event id=7 origin=open state=dead detached refcount=1"));
	assert_excess("1");
	try_since(PASSES(COUNTER "value=0 in_flight=3"),
		  PASSES(COUNTER "value=4"));
	assert_excess("4");
	try_since(PASSES(COUNTER "value=0 in_flight=3", COUNTER "value=0"),
		  PASSES(COUNTER "value=1"));
	assert_excess("1");
	try_since(PASSES(COUNTER "value=0 in_flight=1",
			 COUNTER "value=0 in_flight=9"),
		  PASSES(COUNTER "value=-2"));
	assert_excess("-2");
	/* An exact pass is not superseded by a later, blurred one. */
	try_since(PASSES(HIDDEN ";" COUNTER "value=2",
			 COUNTER "value=5 in_flight=3"),
		  PASSES(COUNTER "value=4"));
	assert_excess("2");
}

static void what_broke_during_the_baseline_is_old(void **state)
{
	try_since(PASSES(HIDDEN ";" COUNTER "value=0", COUNTER "value=2"),
		  PASSES(COUNTER "value=2"));
	assert_verdict(STATUS_CLEAN, 1);
}

static void a_window_that_spans_the_baseline_proves_nothing_new(void **state)
{
	try_since(PASSES("header journal_seq=1;" USER "charged=4"),
		  PASSES("header journal_seq=2;" USER "charged=4;" SHIFT
			 "seq=2 window=1"));
	assert_verdict(STATUS_CLEAN, 1);
}

static void a_running_call_does_not_excuse_a_module(void **state)
{
	try(MODULE "refs=2 stray_refs=3 churn=1", MODULE "refs=3 stray_refs=3");
	assert_excess("3");
	try(MODULE "refs=2 stray_refs=1 churn=1", MODULE "refs=1 stray_refs=1");
	assert_excess("1");
	try(MODULE "refs=2 stray_refs=1 churn=1", MODULE "refs=2 stray_refs=1");
	assert_int_equal(verdict_status(&verdict), STATUS_CLEAN);
}

static void only_new_shifts_count_since_a_baseline(void **state)
{
	const char *old = "header journal_seq=1;" SHIFT "seq=1;"
			  "user uid=1000 charged=4 in_buffers=0 ";

	try_since(PASSES(old), PASSES(old));
	assert_verdict(STATUS_CLEAN, 1);
	try_since(PASSES(old),
		  PASSES(until_exit(xasprintf("%s charged=8;" SHIFT "seq=2",
					      old))));
	assert_excess("4");
	assert_string_equal(json_at(reported_text(&verdict, "findings"),
				    "/0/operations/0/seq"),
			    "2");
}

#define LATE "header census=false; feature name=births available;" COUNTER

static void an_unseen_event_explains_no_growth(void **state)
{
	try(LATE "value=3");
	assert_not_covered("older_events");
	try_since(PASSES(LATE "value=3"), PASSES(LATE "value=4"));
	assert_excess("1");
}

/* Judges the first pass of the last audit from a file, with its records. */
static struct outcome check_saved(const char *first)
{
	const char *text = sketch_text(first);
	const char *end = strstr(text, "{\"record\":\"end\"");
	const char *body = scratch("%.*s%s", (int)(end - text), text, saved);
	int lines = 0;

	for (const char *at = body; *at; at++)
		lines += *at == '\n';
	return perfaudit("check",
			 temporary_file(scratch("%s{\"record\":\"end\",\"count\":%d}\n",
						body, lines)));
}

static void a_saved_snapshot_carries_its_audit(void **state)
{
	try(EVENT "refcount=5 churn=9;" COUNTER "value=1", WRONG);
	assert_contains(check_saved(EVENT "refcount=5 churn=9;" COUNTER
					  "value=1")
				.out,
			"(expected 1, observed 2)");
	try(WRONG, RIGHT);
	assert_int_equal(check_saved(WRONG).status, 0);
	try(WRONG, "header complete=false");
	assert_int_equal(check_saved(WRONG).status, 3);
}

/* Version 0.1 gave a rule's position in its table, as the part. */
static void a_rule_saved_by_number_is_found_by_name(void **state)
{
	const char *records =
		"context id=3 task_state=live refcount=1 pins=4;"
		"suspect class=context-refcount object=context id=3 "
		"ruling=confirmed expected=0 observed=4 part=";
	const struct snapshot *snap = sketch_snapshot(scratch("%s1", records));

	assert_string_equal(snap->suspects.at->rule, "context.pins");
	verdict_free(&verdict);
	judge_saved(&verdict, &snap, 1, NULL);
	assert_excess("4");
	assert_string_equal(sketch_snapshot(scratch("%s0", records))
				    ->suspects.at->rule,
			    "context.refcount");
}

static int forget(void **state)
{
	verdict_free(&verdict);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_wrong_takes_one_pass),
		cmocka_unit_test(a_finding_takes_two_seconds),
		cmocka_unit_test(the_ledgers_word_takes_one_pass),
		cmocka_unit_test(one_right_pass_clears),
		cmocka_unit_test(churn_hides_a_fault_only_while_it_lasts),
		cmocka_unit_test(occasional_wrong_passes_are_no_finding),
		cmocka_unit_test(a_call_that_runs_all_the_while_hides_no_surplus),
		cmocka_unit_test(a_growing_leak_is_found),
		cmocka_unit_test(a_close_that_gets_on_is_no_leak),
		cmocka_unit_test(a_loss_in_any_pass_is_inconclusive),
		cmocka_unit_test(a_loss_told_to_another_reader_counts),
		cmocka_unit_test(without_births_no_retry_is_advised),
		cmocka_unit_test(only_a_value_that_the_module_takes_is_advised),
		cmocka_unit_test(only_a_task_that_stays_unread_is_inconclusive),
		cmocka_unit_test(only_what_is_new_counts_since_a_baseline),
		cmocka_unit_test(what_a_busy_baseline_may_have_had_is_not_new),
		cmocka_unit_test(what_a_busy_baseline_cannot_have_had_is_new),
		cmocka_unit_test(what_broke_during_the_baseline_is_old),
		cmocka_unit_test(a_window_that_spans_the_baseline_proves_nothing_new),
		cmocka_unit_test(a_running_call_does_not_excuse_a_module),
		cmocka_unit_test(only_new_shifts_count_since_a_baseline),
		cmocka_unit_test(an_unseen_event_explains_no_growth),
		cmocka_unit_test(a_saved_snapshot_carries_its_audit),
		cmocka_unit_test(a_rule_saved_by_number_is_found_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, forget);
}
