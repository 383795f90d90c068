# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2119 # no parameters for the module
# Whose a kernel counter is, and which task an inherited copy counts.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly COUNTERS=/sys/module/perfaudit_fixture/parameters/counters

test_a_counter_that_outlives_its_task_and_its_creator_is_found()
{
	load_keeper
	start_daemon counters
	run_script "echo >$KEEPER/count_briefly"
	assert_no_finding
	run_script "echo >$KEEPER/keep_counter"
	assert_findings 'leaked-event/no-owner 1'
	assert_match "$(report '.findings[0].stack[:3][]')" keeper_keep_counter
	# The older one hides nothing.
	run_script "echo >$KEEPER/keep_counter"
	assert_findings 'leaked-event/no-owner 1'
}

test_a_cpus_counter_that_each_run_forgets_is_called_an_event()
{
	local one_more="echo \$((\$(wc -l <$COUNTERS) + 1)) >$COUNTERS"

	defer write_file $COUNTERS 0
	run_script "$one_more"
	assert_no_finding
	run_script --repeat 3 "$one_more"
	assert_findings 'leaked-event/kernel_counter 3'
	assert_match "$(report '.findings[0].summary')" '^each run leaves 1 kernel counter'
	# The unwinder of 5.10 stops at the trace's return probes.
	[[ $KERNEL == 5.10 ]] || assert_frame taken_in fixture_create_counter
}

test_a_live_copy_is_not_stale_after_short_tasks_exit()
{
	factory_start swapped-contexts
	# The parent event may have been in a child's context when that exited.
	expect 0 perfaudit list --pid "$f_pid" -Q 'STATE!=exit' -rno TARGET_TID,STALE \
		--sort TARGET_TID
	assert_eq "$stdout" "$f_pid 0"$'\n'"$f_child 0"
	expect 0 perfaudit metrics
	assert_match "$stdout" '^perfaudit_stale_events 0$'
}
