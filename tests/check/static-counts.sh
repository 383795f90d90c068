# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2154 # shared with helpers, factories and inner shells
# The static counts of docs/internals.md, and a real pointer to a freed leader.
# kernels:
# kernels-full: 6.12 5.10 7.3

readonly POKE_VARIABLE=/sys/module/perfaudit_fixture/parameters/poke_variable

# poke_variables DELTA 'ADDRESS TYPE NAME'...
poke_variables()
{
	local symbol kind

	# Without an event, perf_sched_count would part from its static key.
	factory_start events
	for symbol in "${@:2}"; do
		case ${symbol##* } in
		swevent_htable) kind='hash' ;;
		*_recursion | bpf_prog_active | perf_cgroup_events | *_usages) kind=cpu ;;
		*) kind=global ;;
		esac
		echo "$kind ${symbol%% *} $1" >$POKE_VARIABLE
	done
	factory_stop
}

test_the_static_counts_are_checked()
{
	local -A none=()
	local symbols names=(total_ref_count perf_sched_count global_ctx_data_ref
		nr_include_guest_events)

	! has_feature breakpoint_slots ||
		names+=(swevent_htable callchain_recursion bpf_prog_active
			perf_cgroup_events perf_sched_cb_usages cpu_pinned)
	mapfile -t symbols < <(grep -wF "$(printf '%s\n' "${names[@]}")" /proc/kallsyms |
		grep -v '\.')
	names=("${symbols[@]##* }")
	note "${names[*]}"
	assert_clean
	wait_until grep -q '"postponed":0' "$DEBUGFS/snapshot"
	poke_variables 1 "${symbols[@]}"
	check_machine
	poke_variables -1 "${symbols[@]}"
	assert_findings_for none "${names[@]/swevent_htable/hlist_refcount}"
	assert_clean
}

# A task that waits for the CPU may have been preempted with BPF's guard.
test_a_stuck_guard_on_a_crowded_cpu_is_listed_and_then_found()
{
	local -A none=()
	local symbol spinners=() crowded

	has_feature breakpoint_slots || skip 'this kernel does not show per-CPU variables'
	symbol=$(grep -w 'bpf_prog_active$' /proc/kallsyms)
	poke_variables 1 "$symbol"
	for _ in 1 2; do
		taskset -c 0 sh -c 'echo >>spinning; while :; do :; done' &
		spinners+=($!)
	done
	wait_until sh -c '[ "$(wc -l <spinning)" = 2 ]' 2>/dev/null
	check_machine
	crowded="$status $(report '.not_covered[] | select(.name == "busy").count')"
	kill "${spinners[@]}"
	check_machine
	poke_variables -1 "$symbol"
	assert_eq "$crowded" '0 1'
	assert_findings_for none bpf_prog_active
}

test_a_member_of_a_dissolved_group_is_found_before_its_leader_is_used()
{
	local joined

	defer reload_module
	factory_start late-member
	check_machine
	joined=$(findings_by_name)
	factory_next
	check_machine
	factory_stop
	assert_eq "$joined" 'dangling-pointer event dissolved-group 1'
	assert_eq "$(findings_by_name)" \
		$'dangling-pointer counter sibling_list 1\ndangling-pointer event leader 1'
}
