# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A task on the other kind of core lacks no counter.
# kernels:
# kernels-full: 6.12-big-little

test_a_task_is_on_the_other_kind_of_core()
{
	factory_start events kind=pmu path=armv8_cortex_a53 config=0x11 \
		target=cpu cpu=0 bits=pinned comm=watchdog
	factory_start counting kind=pmu path=armv8_cortex_a53 config=0x11 pin=1
	expect 0 perfaudit slots --json
	assert_eq "$(gojq -c '[.starved[].id], [.idle[].id], [.reasons[].reason]' <<<"$stdout")" \
		"[]"$'\n'"[$f_ids]"$'\n''["other_cpus"]'
	assert_match "$stdout" 'only while its task is on a CPU of armv8_cortex_a53 \(0\)'
	expect 0 perfaudit check
}
