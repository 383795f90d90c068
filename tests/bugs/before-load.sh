# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels:
# kernels-full: museum
# vm: --append museum=damaged
# timeout: 400
# modules:
#
# Leaks that are over before the module loads. A plain check sees all the damage
# of its boot, so this file sorts before the others that share it.

test_leaks_that_predate_the_module_are_found()
{
	unload_module
	with_fault siblings trigger siblings
	modprobe perfaudit
	check_machine
	assert_findings 'leaked-event/task-exited 100'

	unload_module
	with_fault failed_open trigger failed_open
	modprobe perfaudit
	check_machine
	assert_findings 'global-count nr_comm_events 3' 'global-count nr_mmap_events 3' \
		"${DUMMY_COUNTS[@]}" 'leaked-event/task-exited 100'
}
