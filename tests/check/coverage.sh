# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "Clean" is said only of what was judged, and the rest is named.
# kernels: 6.12

# locked_event_is_not_judged MUTEX
locked_event_is_not_judged()
{
	factory_start locked-event "mutex=$1"
	# The twin: unlocked, the same count is a finding.
	check_machine
	assert_findings 'event-refcount 999'
	factory_next

	check_machine
	assert_no_finding
	assert_eq "$(report '.not_covered[] | select(.name == "busy") | .count')" 1 \
		'busy counts'
	assert test "$(report .passes)" -gt 4
	expect 0 perfaudit check
	assert_match "${stdout##*$'\n'}" 'not judged'
	refute_match "${stdout##*$'\n'}" balance
	expect 3 perfaudit check --strict
	assert_match "$stdout" '^inconclusive: not_covered'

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

# Reading any of the module's files would do the repair. The worker's first run may
# have begun too early.
await_repair()
{
	local event=$TRACING/events/workqueue/workqueue_execute_end/enable

	set_file "$event" 1
	grep -m 2 -c 'function repair\b' "$TRACING/trace_pipe"
	echo 0 >"$event"
}

test_the_module_recovers_from_a_loss_with_no_reader()
{
	defer unload_module
	set_file "$KPROBES" 0
	factory_finish events pages=8
	echo 1 >"$KPROBES"
	await_repair
	factory_keep wrong-mm "uid=$VISITOR"
	assert test "$f_pinned" -gt 0
	check_machine
	assert_findings "pinned-drift/wrong-mm -$f_pinned" "pinned-drift/wrong-mm $f_pinned"
	assert_operation unmap data "$f_child"
}

test_a_drivers_leaks_from_before_the_load_are_named_as_not_covered()
{
	defer write_file "$FIXTURE"/parameters/repay 1
	defer unload_module
	unload_module
	factory_finish events count=3 kind=aux config=3 pages=8
	assert_eq "$(<"$FIXTURE"/refcnt)" 3 "the driver's references"
	modprobe perfaudit
	check_machine
	assert_no_finding
	assert_match "$(report '.not_covered[].name')" '^before_load$'
}

test_the_same_leaks_after_the_load_are_found()
{
	defer write_file "$FIXTURE"/parameters/repay 1
	defer unload_module
	factory_finish events count=3 kind=aux config=3 pages=8
	check_machine
	assert_findings 'leaked-buffer/unmapped 3' 'module-refcount 3'
}

test_a_ring_in_a_locked_address_space_is_never_clean()
{
	factory_start locked-mapping
	assert_clean
	factory_next
	run perfaudit check
	factory_next
	assert_eq "$status" 3 "the status with $stdout"
	assert_match "$stdout" '^inconclusive: maps_unread'
	assert_clean
}
