# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# After "perfaudit clear", only what is new is a finding.
# kernels: 6.12

setup()
{
	defer unload_module
}

test_a_drift_is_set_aside_and_found_again()
{
	local words='nothing new'

	# That kernel does not show its breakpoint slots.
	[[ $KERNEL != 5.10 ]] || words='no finding, but 1 not judged'
	factory_start wrong-mm
	expect 1 perfaudit check
	assert_match "$stdout" '^pinned-drift: a refund went to the wrong process'
	assert_match "$stdout" "^findings: 1, on $(uname -r | sed 's/+/./') \\(live\\)\$"
	expect 0 perfaudit clear
	assert_match "$stdout" '^set aside: 1 finding, '
	expect 0 perfaudit check --strict --suppressions <(echo breakpoint_slots)
	assert_match "$stdout" "^clean: $words \\(1 set aside\\), "

	factory_start wrong-mm comm=again
	expect 1 perfaudit check --json
	assert_eq "$(gojq -c '[.set_aside, .findings[].comm]' <<<"$stdout")" \
		'[1,"again","again"]'
	perfaudit clear --undo
	expect 1 perfaudit check
	assert_match "$stdout" '^findings: 2, '
}

test_a_count_is_set_aside_for_one_load()
{
	local first

	factory_start miscount comm=old
	first=$f_pid
	defer perfaudit clear --undo
	expect 0 perfaudit clear
	expect 0 perfaudit check
	expect 0 perfaudit metrics -
	assert_match "$stdout" '^perfaudit_verdict\{verdict="clean"\} 1$'

	factory_start miscount comm=new
	run perfaudit check --json
	factory_stop
	assert_eq "$(gojq -r '.findings[].comm' <<<"$stdout")" new
	reload_module
	run perfaudit check
	factory_stop "$first"
	assert_match "$stdout" '^findings: 1, '
}

test_nothing_is_set_aside_without_a_verdict()
{
	perfaudit clear --undo
	set_file /sys/kernel/debug/kprobes/enabled 0
	expect 3 perfaudit clear
	assert_match "$stdout" '^inconclusive: probes_off'
	refute test -e /run/perfaudit/cleared
}
