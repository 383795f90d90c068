# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "run" tries the counters of drivers whose tables it cannot read.
# kernels: 6.12
# kernels-full: 7.3

readonly ON_CPU=(target=cpu cpu=0)

lose_one()
{
	echo 1 >"$TOY"/del_keeps_slot
	factory_finish toy-events "${ON_CPU[@]}" rounds=1 count=0
	echo 0 >"$TOY"/del_keeps_slot
}

load_and_lose_one()
{
	load_toy
	lose_one
}

# The command is the first to use the driver, and even loads it.
test_one_counter_is_lost_once_and_then_another()
{
	run_around load_and_lose_one
	assert_toy_findings 'starved-event 1'
	assert_match "$(<report.json)" 'counter 0 on CPU 0'
	run_factory -- toy-events "${ON_CPU[@]}" count=2
	assert_all_judged
	run_around lose_one
	assert_toy_findings 'starved-event 1'
	assert_match "$(<report.json)" 'counter 1 on CPU 0'
}

test_a_counter_is_lost_beside_a_watchdog()
{
	load_toy
	factory_keep toy-events "${ON_CPU[@]}" bits=pinned
	run_factory -- toy-events "${ON_CPU[@]}" count=2
	assert_all_judged
	run_around lose_one
	assert_toy_findings 'starved-event 1'
	factory_release
}

# try_a_counter_that_a_task_lost CPU: the driver binds this shell to CPU, unless it is -1.
# Prints the error of the trial of counter 0 on CPU 0, and the shell's CPUs after it.
try_a_counter_that_a_task_lost()
{
	local trial line

	echo 1 >/sys/module/perfaudit/parameters/trial
	exec {trial}<"$DEBUGFS/.trial"
	echo 1 >"$TOY"/del_keeps_slot
	taskset -c 0 perfaudit-factory toy-events rounds=1 count=0 </dev/null >/dev/null
	echo 0 >"$TOY"/del_keeps_slot
	echo "$1" >"$TOY"/move_to
	while read -ra line -u "$trial"; do
		[[ ${line[1]}/${line[2]} != 0/0 ]] || echo -n "${line[5]} "
	done
	while read -ra line; do
		[[ ${line[0]} != Cpus_allowed_list: ]] || echo "${line[1]}"
	done <"/proc/$BASHPID/status"
}

test_a_trial_gives_its_caller_the_cpus_back()
{
	load_toy
	assert_eq "$(try_a_counter_that_a_task_lost -1)" '0 0-1'
}

# ENODEV, since copies prove nothing once their task has left their CPU.
test_a_trial_keeps_the_cpus_that_were_set_meanwhile()
{
	load_toy
	assert_eq "$(try_a_counter_that_a_task_lost 1)" '19 1'
}

use_and_leave_to()
{
	factory_finish counting kind=pmu path=mimic_core "${ON_CPU[@]}" count=4
	factory_keep events kind=pmu path=mimic_core "${ON_CPU[@]}" "$@"
}

test_counters_that_others_have_taken_are_not_lost()
{
	load_mimics
	run_around use_and_leave_to count=4 bits=pinned
	assert_all_judged
	factory_release
	run_around use_and_leave_to bits=pinned,exclusive
	assert_no_finding
	assert_match "$(report '.not_covered[] | select(.name == "lost_counters").text')" \
		'^3 counters .* counter 3 of mimic_core on CPU 0, .*other events were running'
	factory_release
}

test_an_add_that_is_undone_had_no_counter()
{
	load_mimics
	run_factory -- counting kind=pmu path=mimic_power "${ON_CPU[@]}" count=6
	assert_all_judged
}

use_two_kinds()
{
	factory_keep counting kind=pmu path=mimic_l2 config=0 "${ON_CPU[@]}"
	factory_finish counting kind=pmu path=mimic_l2 config=1 "${ON_CPU[@]}"
	factory_release
}

test_a_counter_that_one_kind_cannot_reach_is_not_lost()
{
	load_mimics
	run_around use_two_kinds
	assert_no_finding
	assert_match "$(<report.json)" 'counter 1 of mimic_l2 on CPU 0, .*several kinds'
}

never_run()
{
	# Each kind runs first, where it can.
	factory_finish counting kind=pmu path=mimic_little pin=0
	factory_finish counting kind=pmu path=mimic_iommu target=cpu cpu=1
	factory_keep counting kind=pmu path=mimic_little pin=1
	factory_keep counting kind=pmu path=mimic_trace "${ON_CPU[@]}"
	factory_keep counting kind=pmu path=mimic_iommu config=0xbad "${ON_CPU[@]}"
	# On older kernels any later event on its CPU would schedule it.
	factory_keep closed-leader kind=clock target=cpu cpu=1
}

# A closed leader, the other kind of core, no AUX area, and a code that add() refuses.
test_events_that_rightly_never_run_are_a_note()
{
	load_mimics
	run_around never_run
	assert_no_finding
	assert_eq "$(report '.notes[] | select(.name == "not_counting").count')" 4
	expect 0 perfaudit check
	expect 0 perfaudit slots --json
	assert_eq "$(gojq -c '[.starved, .idle] | map(length)' <<<"$stdout")" '[0,4]'
	factory_release
}

use_and_unplug()
{
	factory_finish counting kind=pmu path=mimic_core target=cpu cpu=1
	set_file /sys/devices/system/cpu/cpu1/online 0
}

test_a_cpu_that_went_offline_is_not_covered() # slow
{
	load_mimics
	run_around use_and_unplug
	assert_no_finding
	assert_match "$(<report.json)" 'counter 0 of mimic_core on CPU 1, .*offline'
}

test_the_copies_leak_nothing_for_a_driver_with_a_finding() # slow
{
	load_toy destroy_keeps_module
	run_factory -- toy-events "${ON_CPU[@]}" uses=module rounds=1 count=0
	assert_toy_findings 'module-refcount 1'
	assert_eq "$(</sys/module/toy_pmu/refcnt)" 1
}
