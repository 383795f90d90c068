# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# What real drivers do, as mimic_pmu imitates it, gets no finding and no false answer.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly WATCHDOG=/sys/module/mimic_pmu/parameters/watchdog

# A factory for each habit. They fit side by side.
readonly HABITS=(
	'events kind=cycles count=5 target=cpu'
	'events kind=pmu path=mimic_big pin=0 bits=inherit threads=1'
	'events kind=pmu path=mimic_uncore target=cpu cpu=1'
	'events kind=pmu path=mimic_trace target=cpu'
	'events kind=pmu path=mimic_trace pin=1 pages=1 aux=4'
	'events kind=pmu path=mimic_trace cpu=0 pin=0 pages=1 aux=4 bits=inherit children=2'
	'events kind=pmu path=mimic_iommu target=cpu config=0xbad'
	'events kind=pmu path=mimic_gpu target=cpu'
	'events kind=pmu path=mimic_pebs period=1000'
	'events kind=pmu path=mimic_sbi pages=1'
	'target-exited kind=pmu path=mimic_sbi pages=1'
)

setup()
{
	load_mimics
}

start_watchdog()
{
	defer write_file $WATCHDOG 0
	echo 1 >$WATCHDOG
}

test_all_habits_at_once_are_clean()
{
	local habit pid made=()

	start_watchdog
	for habit in "${HABITS[@]}"; do
		# shellcheck disable=SC2086 # a list
		factory_start $habit
		made+=("$f_pid")
	done
	assert_clean
	refute_match "$stdout" throttled
	assert_says ' mimic_gpu/0x0 active 0 ' list
	assert_match "$stdout" ' mimic_uncore/0x0 active 0 '
	expect 0 perfaudit slots --all --json
	assert_eq "$(gojq -r '[.starved[].kind] | join(" ")' <<<"$stdout")" \
		'cycles cycles cycles cycles cycles' 'what is short of a counter'
	reload_module
	assert_clean
	for pid in "${made[@]}"; do
		factory_stop "$pid"
	done
	assert_clean
}

test_they_leave_nothing_behind()
{
	start_watchdog
	printf 'perfaudit-factory %s\n' "${HABITS[@]}" >habits
	cat >>habits <<-EOF
		perfaudit-factory events kind=pmu path=mimic_trace pages=1 aux=32 2>&1 |
			grep -q 'Cannot allocate memory'
		perfaudit-factory events kind=pmu path=mimic_branch target=cpu children=2
	EOF
	clean_repeatedly sh -e habits
}

# With no watchdog, nothing of the driver runs while these wait.
test_an_event_that_never_runs_is_no_lost_counter() # slow
{
	clean_throughout perfaudit-factory events kind=pmu path=mimic_iommu \
		target=cpu config=0xbad
	clean_throughout perfaudit-factory events kind=pmu path=mimic_trace target=cpu
	clean_throughout perfaudit-factory events kind=pmu path=mimic_big pin=0
}

# The children keep their perf_ctx_data for as long as the CPU-wide event is open.
test_forks_under_a_call_stack_event_leak_nothing() # slow
{
	factory_start events kind=pmu path=mimic_branch target=cpu
	clean_repeatedly sh -c 'perfaudit-factory events children=2; sleep 600 &'
}

# Without revocation, rmmod would leave the events with no code to call.
test_a_pmu_without_a_module_is_safe_where_events_are_revoked()
{
	factory_start events kind=pmu path=mimic_gpu target=cpu
	if [[ $KERNEL == 7.* ]]; then
		assert_clean
	else
		expect 1 perfaudit check
		assert_match "$stdout" 'cause +no-owner'
	fi
}

# One event has the flag and may be counted or not, so the count is 0 or 1.
test_a_late_flag_hides_no_miscount_of_nr_user() # slow
{
	local delta

	[[ $KERNEL != 5.* ]] || skip 'no nr_user'
	for delta in 2 -1; do
		factory_start miscount kind=pmu path=mimic_sbi object=nr_user delta=$delta
		expect 1 perfaudit check
		assert_match "$stdout" '^list-count: nr_user .* has 1 event too'
		factory_stop
	done
}
