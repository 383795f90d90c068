# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: stock
# kernels-full: 6.1-rt
#
# Faults that Debian's kernels have. The kernel's own counters say what must be
# found, so these cases stay right when a stable update fixes one.

setup()
{
	# The drift goes with its users and processes; the journal must too.
	defer unload_module
}

counter_of()
{
	local said

	said=$(perfaudit-factory user-counter "uid=$1")
	echo "${said##*counter=}"
}

test_wrong_mm()
{
	local drift also=()

	run_around factory_keep wrong-mm "uid=$VISITOR"
	note "VmPin is $f_pinned and $f_child_pinned pages"
	((f_pinned)) || { assert_no_finding; return; }
	# The child's mapping is a second one, which some kernels charge again.
	drift=$(counter_of "$VISITOR")
	((!drift)) || also=("user-drift/second-map $drift")
	assert_findings "pinned-drift/wrong-mm $f_child_pinned" \
		"pinned-drift/wrong-mm $f_pinned" "${also[@]}"
	assert_operation unmap data "$f_child" pinned-drift
}

test_wrong_user()
{
	local payer=$((VISITOR + 1)) drift

	run_around factory_keep wrong-user "uid=$VISITOR" "aux_uid=$payer"
	drift=$(counter_of "$payer")
	note "the payer's counter is $drift"
	((drift)) || { assert_no_finding; return; }
	assert_findings 'user-drift/wrong-user -16' 'user-drift/wrong-user 16'
	assert_user_counter "$VISITOR" -16
	assert_operation unmap aux "$f_pid"
}

test_second_map()
{
	local drift

	run_around factory_keep second-map "uid=$VISITOR"
	drift=$(counter_of "$VISITOR")
	note "the counter is $drift"
	((drift)) || { assert_no_finding; return; }
	assert_findings "user-drift/second-map $drift"
	assert_operation map data "$f_pid"
}

test_split_aux()
{
	run_around factory_keep split-aux "uid=$VISITOR"
	note "the counter is $(counter_of "$VISITOR")"
	((f_split)) || { assert_no_finding; return; }
	assert_findings 'leaked-buffer/aux-left 4' 'user-drift/split-aux 4'
	assert_user_counter "$VISITOR" 4
}
