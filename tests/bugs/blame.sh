# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# run --blame on the museum's faults. It shares their boot.
# kernels: museum
# vm: --append museum=damaged

test_siblings_names_the_exit_and_the_inheritance()
{
	with_fault siblings run_blamed perfaudit-factory siblings threads=3
	assert_call 'exit 3'
	assert_frame taken_in '^inherit_(event|group|task_group)'
}

test_failed_open_names_the_open()
{
	with_fault failed_open run_blamed perfaudit-factory failed-open
	assert_call 'perf_event_open EINVAL 3'
}
