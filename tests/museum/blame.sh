# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# run --blame on the museum's faults. It shares their boot.
# kernels:
# kernels-full: museum
# vm: --append museum=damaged

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

test_siblings_names_the_exit_and_the_inheritance()
{
	with_fault siblings judge_blamed perfaudit-factory siblings threads=3
	names_call 'exit 3'
	shows_frame taken_in '^inherit_(event|group|task_group)'
}

test_failed_open_names_the_open()
{
	with_fault failed_open judge_blamed perfaudit-factory failed-open
	names_call 'perf_event_open EINVAL 3'
}
