# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with assert_findings_for() and the factories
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
