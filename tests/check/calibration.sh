# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# On the kernels that Debian ships, known objects follow every formula.
# kernels: stock 6.12-trixie
# kernels-full: 6.1-rt 6.1-s390x

readonly STORED=/run/perfaudit/calibration

test_the_self_test_sees_both_hooks_fire()
{
	assert_eq "$(grep -F '"record":"calibration"' "$DEBUGFS/snapshot" | cut -d , -f 2,5)" \
		$'"name":"hook.birth","offset":0\n"name":"hook.death","offset":0'
}

# Every event that is made takes the next id.
next_event_id()
{
	local id

	factory_start events count=1
	id=$(grep -oE '"record":"event","id":[0-9]+' "$DEBUGFS/snapshot" | tail -1)
	factory_stop
	next=${id##*:}
}

test_a_process_finds_no_difference()
{
	rm -f $STORED
	factory_start miscount object=context
	perfaudit snapshot saved
	factory_stop
	assert_match "$(<saved)" \
		'"name":"task_context.refcount","by":"process","objects":0,"offset":0,"growth":0'
	refute_match "$(<saved)" '"record":"calibration".*"(offset|growth)":-?[1-9]'
	expect 1 perfaudit check saved
}

test_it_runs_once_for_each_load() # slow
{
	local first one miscount

	factory_start miscount object=context
	miscount=$f_pid
	rm -f $STORED
	next_event_id
	first=$next
	expect 1 perfaudit check
	next_event_id
	one=$((next - first))
	assert test "$one" -gt 10

	reload_module
	next_event_id
	first=$next
	perfaudit metrics one.prom &
	perfaudit snapshot saved &
	expect 1 perfaudit check
	wait_until test -e one.prom -a -e saved
	next_event_id
	assert_eq $((next - first)) "$one" 'the events of three commands at once'
	factory_stop "$miscount"

	factory_start miscount
	miscount=$f_pid
	next_event_id
	first=$next
	expect 1 perfaudit check
	next_event_id
	factory_stop "$miscount"
	assert_eq $((next - first)) 1 'the events made for another count'
}

test_it_does_not_run_if_it_cannot_be_remembered() # slow
{
	factory_start miscount
	expect 1 unshare -m sh -c 'mount -t tmpfs -o ro none /run; exec perfaudit check'
	factory_stop
	assert_match "$(tr -s '\n ' ' ' <<<"$stdout")" 'calibration failed: cannot write to /run'
}

test_others_in_the_same_contexts_do_not_mislead_it() # slow
{
	factory_start context-traffic count=2
	factory_start miscount
	rm -f $STORED
	expect 1 perfaudit check
	factory_stop
	assert_match "$(<$STORED)" '"name":"event.refcount"'
	refute_match "$stdout" 'counts differently'
}
