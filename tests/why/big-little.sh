# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Why an event was refused on a machine with two kinds of core.
# kernels:
# kernels-full: 6.12-big-little

readonly BIG='kind=pmu path=armv8_cortex_a72 config=0x11'

test_a_cpu_of_the_other_kind()
{
	assert_refusal "bad-open $BIG on=-1 cpu=0" ENOENT pmu-cpus \
		'CPU 0 is not among those of PMU armv8_cortex_a72, which are 1"'
}

test_a_group_across_both_pmus()
{
	assert_refusal "bad-group $BIG count=2 last=armv8_cortex_a53" EINVAL group-pmus \
		'goes to PMU armv8_cortex_a53, .* 2 events on PMU armv8_cortex_a72'
}

test_a_generic_event_goes_to_the_pmu_of_its_cpu()
{
	assert_refusal 'bad-group kind=cycles on=-1 cpu=0 count=7' EINVAL group-counters \
		'8 events on PMU armv8_cortex_a53,'
	assert_refusal 'bad-group kind=cycles on=-1 cpu=1 count=7' EINVAL group-counters \
		'8 events on PMU armv8_cortex_a72,'
	assert_refusal 'bad-open kind=cycles config=1' ENOENT no-event \
		'no event of PMU armv8_cortex_a.. or armv8_cortex_a.."'
}
