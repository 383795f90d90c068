# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: 6.12
# kernels-full: 7.3
# vm: --cpus 2
#
# Bugs on the error paths of Debian's kernels. What they leak stays until the
# next boot, so they have one of their own.

setup()
{
	# A new load does not see what an earlier case has left.
	defer unload_module
}

test_busy_member()
{
	run_around factory_finish busy-member
	note "leaders lost: $f_lost"
	((f_lost)) || { assert_no_finding; return; }
	assert_findings 'leaked-event/closed 1'

	run_around factory_keep busy-member count=3
	assert_findings 'event-refcount 3'
	assert_eq "$(report '.findings[].ids[]')" "${f_ids%% *}" 'the leader'
}

test_busy_member_is_blamed()
{
	factory_finish busy-member
	((f_lost)) || skip 'this kernel has the fix'
	reload_module
	as_script reproducer busy-member
	run_blamed ./reproducer
	assert_call 'perf_event_open EBUSY 1'
	assert_frame taken_in '^(perf_get_aux_event|__do_sys_perf_event_open)'
	[[ $KERNEL != 6.12 ]] || live_examples_are_true README.md
}
