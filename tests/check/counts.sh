# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with assert_findings_for() and the factories
# The lesser counts of docs/internals.md, and pointers to freed events.
# kernels: 6.12
# kernels-full: 5.10 7.3

declare -rA LIVE=(
	[nr_user]='list-count context nr_user'
	[nr_active]='list-count context nr_active 100'
	[active_oncpu]='global-count counter active_oncpu 100'
	[sched_cb_usage]='global-count counter sched_cb_usage 100'
	[nr_freq]='list-count context nr_freq'
	[nr_cgroups]='list-count context nr_cgroups'
	[nr_no_switch_fast]='list-count context nr_no_switch_fast'
	[pin_count]='context-refcount context pin_count'
	[pmu.nr_freq]='list-count pmu_context nr_freq'
	[pmu.nr_cgroups]='list-count pmu_context nr_cgroups'
	[nr_siblings]='list-count event nr_siblings'
	[leader]='dangling-pointer event leader'
	[aux-event]='dangling-pointer event aux_event'
)

declare -rA FREED=(
	[list]='list-count counter context.nr_events'
	[stat]='list-count counter context.nr_stat'
	[nr_user]='list-count counter context.nr_user'
	[nr_active]='list-count counter context.nr_active'
	[nr_freq]='list-count counter context.nr_freq'
	[nr_no_switch_fast]='list-count counter context.nr_no_switch_fast'
	[pin_count]='list-count counter context.pin_count'
	[pmu-list]='list-count counter pmu_context.nr_events'
	[pmu.nr_freq]='list-count counter pmu_context.nr_freq'
	[pmu-context]='list-count counter context.pmu_ctx_list'
	[nr_siblings]='list-count counter leader.nr_siblings'
)

test_the_counts_of_live_objects_are_checked()
{
	factory_start miscount-many
	assert_clean
	factory_next
	check_machine
	factory_next
	# shellcheck disable=SC2086 # a list of names
	assert_findings_for LIVE $f_poked
	assert_clean
	factory_stop
}

test_a_count_below_zero_is_found()
{
	factory_start unpin-too-often
	check_machine
	factory_next
	assert_findings 'context-refcount/pin_count -1'
	assert_clean
	factory_stop
}

test_the_counts_of_freed_objects_are_checked()
{
	local poked

	perfaudit-factory miscount-and-exit poke=0
	assert_clean
	defer reload_module
	factory_start miscount-and-exit
	poked=$f_poked
	factory_start miscount-and-exit last=pmu-context
	check_machine
	# shellcheck disable=SC2086 # a list of names
	assert_findings_for FREED $poked ${f_poked-}
}
