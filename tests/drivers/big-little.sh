# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Events that wait for their kind of core are healthy.
# kernels:
# kernels-full: 6.12-big-little

readonly PMUS=/sys/bus/event_source/devices

test_each_kind_of_core_has_its_pmu()
{
	assert_eq "$(<$PMUS/armv8_cortex_a53/cpus) $(<$PMUS/armv8_cortex_a72/cpus)" '0 1' CPUs
}

test_a_task_on_the_other_kind_of_core()
{
	clean_throughout perfaudit-factory events kind=pmu path=armv8_cortex_a72 \
		config=0x11 bits=inherit threads=2 pin=0
	assert_eq "$(count_held '"pmu":"armv8_cortex_a72".*"state":"inactive"')" 3 events
	refute_match "$events" '"pmu":"armv8_cortex_a72".*"running_ns"'
}

test_a_task_that_moves_between_them()
{
	clean_throughout perf stat -x, -o counts \
		-e armv8_cortex_a53/config=0x11/,armv8_cortex_a72/config=0x11/ -- \
		sh -c "taskset -c 0 /bin/true; taskset -c 1 /bin/true; $HOLD"
	assert_match "$(<counts)" '^[1-9][0-9]*,,armv8_cortex_a53'
	assert_match "$(<counts)" '^[1-9][0-9]*,,armv8_cortex_a72'
}
