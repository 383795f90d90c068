# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "Clean" is said only of what was judged, and the rest is named.
# kernels:
# kernels-full: 6.12

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

readonly FIXTURE=/sys/module/perfaudit_fixture
readonly KPROBES=/sys/kernel/debug/kprobes/enabled

# locked_event_is_not_judged MUTEX
locked_event_is_not_judged()
{
	factory_start locked-event "mutex=$1"
	# The twin: unlocked, the same count is a finding.
	check
	found 'event-refcount 999'
	factory_next

	check
	found
	assert_eq "$(report '.not_covered[] | select(.name == "busy") | .count')" 1 \
		'busy counts'
	assert test "$(report .passes)" -gt 4
	expect 0 perfaudit check
	assert_match "${stdout##*$'\n'}" 'not judged'
	refute_match "${stdout##*$'\n'}" balance
	expect 3 perfaudit check --strict

	factory_stop
	assert_clean
}

test_a_count_under_a_held_child_mutex_is_not_judged()
{
	locked_event_is_not_judged child-mutex
}

test_a_count_under_a_held_mmap_mutex_is_not_judged()
{
	locked_event_is_not_judged mmap-mutex
}

test_the_module_recovers_from_a_loss_with_no_reader()
{
	defer unload_module
	set_file $KPROBES 0
	finish events pages=8
	echo 1 >$KPROBES
	sleep 10
	keep wrong-mm "uid=$VISITOR"
	assert test "$f_pinned" -gt 0
	check
	found "pinned-drift/wrong-mm -$f_pinned" "pinned-drift/wrong-mm $f_pinned"
	blames unmap data "$f_child"
}

test_a_drivers_leaks_from_before_the_load_are_found_or_named()
{
	defer write_file $FIXTURE/parameters/repay 1
	defer unload_module
	unload_module
	finish events count=3 kind=aux config=3 pages=8
	assert_eq "$(<$FIXTURE/refcnt)" 3 "the driver's references"
	modprobe perfaudit
	check
	assert_match "$status" '^[01]$'
	[[ $(report 'any(.not_covered[]; .name == "before_load")') == true ]] ||
		found 'leaked-buffer/unmapped 3' 'module-refcount 3'
}

test_the_same_leaks_after_the_load_are_found()
{
	defer write_file $FIXTURE/parameters/repay 1
	defer unload_module
	finish events count=3 kind=aux config=3 pages=8
	check
	found 'leaked-buffer/unmapped 3' 'module-refcount 3'
}
