// SPDX-License-Identifier: GPL-2.0-only
#include "harness.h"

static void absent_keys_have_one_reading(void **state)
{
	const struct snapshot *snap = sketch_snapshot("event id=7");
	const struct event *event = snapshot_event(snap, 7);

	assert_false(known(event->cpu));
	assert_false(known(event->parent));
	assert_null(event->kind);
	assert_int_equal(event->churn, 0);
	assert_int_equal(event->state, STATE_UNKNOWN);
	assert_null(snapshot_event(snap, event->parent));
}

static void holder_answers_for_inherited_copies(void **state)
{
	const struct snapshot *snap =
		sketch_snapshot("event id=9 parent=7 origin=inherit creator_comm=forker;"
				"event id=7 origin=open creator_pid=5 creator_comm=opener;"
				"holder event=7 via=fd pid=6 fd=3;"
				"task pid=6 tid=6 uid=1000 comm='a\\x0ab'");
	struct party party = event_party(snap, snapshot_event(snap, 9));

	assert_string_equal(party.comm, "a\nb");
	assert_int_equal(party.uid, 1000);
	assert_int_equal(snapshot_event(snap, 7)->tally.events, 1);
	assert_int_equal(snapshot_event(snap, 7)->holders[0].fd, 3);
}

static void unknown_command_lists_the_valid_ones(void **state)
{
	struct outcome outcome = perfaudit("frobnicate");

	assert_int_equal(outcome.status, 2);
	assert_contains(outcome.err, " refs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(absent_keys_have_one_reading),
		cmocka_unit_test(holder_answers_for_inherited_copies),
		cmocka_unit_test(unknown_command_lists_the_valid_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
