# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# The steps that bring out each of the museum's faults.

readonly SWITCHES=/sys/module/museum/parameters
readonly ALLOWANCE=/proc/sys/kernel/perf_event_mlock_kb
# What three abandoned dummy events on a task stay counted in.
# shellcheck disable=SC2034 # for the cases
readonly DUMMY_COUNTS=('global-count perf_sched_count 3'
		       'global-count perf_swevent_enabled[9] 3')

keep_without_allowance()
{
	local usual

	usual=$(<"$ALLOWANCE")
	echo 0 >"$ALLOWANCE"
	factory_keep "$@"
	echo "$usual" >"$ALLOWANCE"
}

leave_cgroup()
{
	mkdir /sys/fs/cgroup/exhibit
	factory_finish events count=2 target=/sys/fs/cgroup/exhibit
	rmdir /sys/fs/cgroup/exhibit
}

# trigger FAULT [OPTION...]
trigger()
{
	local visitor=("uid=$VISITOR" "${@:2}")

	case $1 in
	siblings | failed_open | no_file | sigtrap_exec | module_ref | \
		bp_slot | task_ref)
		factory_finish "${1//_/-}" "${@:2}" ;;
	aux_refund | negative_charge | aux_count | split_aux)
		factory_keep "${1//_/-}" "${visitor[@]}" ;;
	aux_half) factory_keep aux-refund "${visitor[@]}" ;;
	buffer_ref) factory_finish second-map "${visitor[@]}" ;;
	fork_copy) keep_without_allowance fork-copy "${visitor[@]}" ;;
	double_charge)
		keep_without_allowance events count=4 pages=8 "${visitor[@]}" ;;
	data_refund | pinned_refund)
		factory_keep aux-refund pages=512 aux=1 "${visitor[@]}" ;;
	event_put | context_put) factory_finish events ;;
	pmu_context_put) factory_keep empty-context ;;
	unaccount) factory_finish events count=2 target=cpu bits=task ;;
	cgroup_ref) leave_cgroup ;;
	*) fail "no trigger for the fault $1" ;;
	esac
}

# with_fault FAULT COMMAND...
with_fault()
{
	defer write_file "$SWITCHES/$1" 0
	echo 1 >"$SWITCHES/$1"
	"${@:2}"
	echo 0 >"$SWITCHES/$1"
}

# assert_fault_gives FAULT FINDING...
assert_fault_gives()
{
	run_around with_fault "$1" trigger "$1"
	assert_findings "${@:2}"
}
