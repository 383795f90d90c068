# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# On the kernels that Debian ships, known objects follow every formula.
# kernels: stock 6.12-trixie
# kernels-full: ports museum

test_the_self_test_finds_no_difference()
{
	local rows

	reload_module
	rows=$(grep -F '"record":"calibration"' "$DEBUGFS/snapshot")
	assert_match "$rows" '"name":"hook.death"'
	assert_match "$rows" '"name":"cpu_context.refcount"'
	assert_eq "$(grep -v '"offset":0,"growth":0}' <<<"$rows")" '' 'what differs'
}

test_a_process_finds_no_difference()
{
	factory_start miscount object=context
	perfaudit snapshot saved
	factory_stop
	assert_match "$(<saved)" \
		'"name":"task_context.refcount","by":"process","objects":0,"offset":0,"growth":0'
	expect 1 perfaudit check saved
}
