# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Before perf_mlock, BPF and io_uring charge the counter that perf charges.
# kernels: 5.10

test_pages_of_bpf_and_io_uring_are_not_blamed_on_perf()
{
	local round

	factory_start foreign-charges "uid=$VISITOR"
	assert test "$f_bpf_pages" -gt 0 -a "$f_uring_pages" -ge 16
	for round in 1 2 3; do
		expect 0 perfaudit check
		assert_match "$stdout" "surplus of 1 user that may be io_uring's, BPF's"
	done
	factory_stop
	note "$round checks beside $f_mappings mappings and $f_charges foreign charges"
	assert test "$f_mappings" -gt 0 -a "$f_charges" -gt 0
	assert_clean
}

test_a_wrong_refund_is_found_among_them()
{
	defer unload_module
	factory_keep foreign-charges "uid=$VISITOR"
	factory_next
	set_file /sys/module/perfaudit_fixture/parameters/overrefund 256
	run_around factory_keep aux-refund "uid=$VISITOR"
	assert_eq "$status $(report '[.findings[].class] | join(" ")')" '1 user-drift'
	assert_operation unmap aux "$f_pid"
}

test_a_data_area_that_is_never_refunded_is_found()
{
	local mapping=(events kind=aux pages=8 "uid=$VISITOR")

	defer unload_module
	factory_keep idle "uid=$VISITOR"
	run_around factory_finish "${mapping[@]}"
	assert_no_finding
	assert_user_counter "$VISITOR" 0

	set_file /sys/module/perfaudit_fixture/parameters/underrefund 9
	run_around factory_finish "${mapping[@]}"
	assert_user_counter "$VISITOR" 9
	assert_findings 'user-drift 9'
	assert_operation unmap data "$f_pid"
	check_machine
	assert_findings 'user-drift 9'
}
