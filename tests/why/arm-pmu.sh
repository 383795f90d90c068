# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Why arm64's own driver refused an event.
# kernels: 6.12-arm64

# QEMU counts instructions only under -icount.
test_the_pmu_lacks_an_event()
{
	expect 0 perf stat -x, -o counts -e cycles,instructions -- true
	assert_match "$(<counts)" '^[1-9][0-9]*,,cycles'
	assert_match "$(<counts)" '^<not supported>,,instructions'
	expect 0 perfaudit why
	assert_match "${stdout%%asked for*}" 'PMU armv8_pmuv3 has no such event$'
}

test_a_group_is_larger_than_the_pmu()
{
	assert_refusal 'bad-group kind=cycles count=7' EINVAL group-counters \
		'8 events on PMU armv8_pmuv3, which has 7 counters'
}

# Only a task's event may be read from user space.
test_the_driver_refuses_config1()
{
	assert_refusal 'bad-open kind=cycles config1=2 on=-1 cpu=0' EINVAL driver \
		'driver of PMU armv8_pmuv3 refused it in event_init.*config1 0x2'
}

# The driver refuses first, so the core never objects to the pinned member.
test_the_driver_refuses_a_branch_stack() # slow
{
	assert_refusal 'bad-open kind=cycles sample=2048 branches=9 lead=-1 bits=pinned' \
		EOPNOTSUPP driver 'PMU armv8_pmuv3 .*branch_sample_type 0x9'
}

# The seventh counter counts only cycles.
test_a_group_of_events_that_one_counter_cannot_take() # slow
{
	assert_refusal 'bad-group kind=pmu path=armv8_pmuv3 config=0 count=6' EINVAL driver \
		'7 events on that PMU, which has 7 counters; some count only'
}
