# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# arm_pmuv3 loses a counter until the next boot. query/slots.sh has the healthy twin.
# kernels: 6.12-arm64
# vm: --append damaged=counters

# Software increments, which only the general counters can count.
readonly GENERAL=(kind=pmu path=armv8_pmuv3 config=0 target=cpu)

# forget FUNCTION: its next call is skipped.
forget()
{
	defer sh -c "echo 0 >$SKIP"
	echo "1 $1" >"$SKIP"
}

test_the_cycle_counter_is_lost_once()
{
	forget armv8pmu_clear_event_idx
	run_factory -- counting kind=cycles pin=0
	assert_findings 'starved-event 1'
	assert_match "$(<report.json)" 'PMU armv8_pmuv3 has lost 1 counter'
	assert_match "$(<report.json)" 'counter 31 \(the PMU has 7\) on CPU 0'
}

test_one_more_is_lost_beside_other_events()
{
	forget armv8pmu_clear_event_idx
	factory_finish events "${GENERAL[@]}" cpu=1
	factory_keep events kind=cycles target=cpu cpu=1 bits=pinned comm=watchdog
	factory_keep events "${GENERAL[@]}" cpu=1 bits=pinned config1=1 comm=chained

	run_factory -- events "${GENERAL[@]}" cpu=1 count=5
	assert_no_finding
	forget armv8pmu_clear_event_idx
	run_factory -- events "${GENERAL[@]}" cpu=1
	assert_findings 'starved-event 1'
	assert_match "$(<report.json)" 'counters 0, 1 .* on CPU 1, 1 of them earlier'
	expect 0 perfaudit slots
	assert_match "$stdout" '^armv8_pmuv3 +1 +7 +2 +2 +2 '
	factory_release
}

test_check_finds_a_lost_counter_of_an_offline_cpu() # slow
{
	forget armv8pmu_clear_event_idx
	factory_finish events "${GENERAL[@]}" cpu=1
	set_file /sys/devices/system/cpu/cpu1/online 0
	expect 1 perfaudit check --json
	assert_eq "$(gojq '.findings[] | .class, .ids[-1]' <<<"$stdout")" \
		$'"starved-event"\n1'
}
