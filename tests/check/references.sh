# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "check", "run" and "snapshot" on what the test module miscounts or damages.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly FINDINGS='[.findings[] | "\(.class) \(.excess) \(.comm)"] | sort | join(", ")'

# Miscounts every kind of reference, on objects that are in use.
miscount_all()
{
	local object status

	poked='' wanted=''
	for object in buffer:buffer-refcount context:context-refcount \
		event:event-refcount mappings:mapping-count \
		pmu-context:pmu-context-refcount; do
		status=0
		factory_start miscount "object=${object%:*}" "delta=$1" \
			"comm=${object%:*}" 2>/dev/null || status=$?
		# Only newer kernels have PMU contexts.
		[[ $status$object != 4pmu-context:* ]] || continue
		assert_eq $status 0 "status of miscount $object"
		poked+=" $f_pid"
		wanted+="${wanted:+, }${object#*:} $1 ${object%:*}"
	done
}

undo_all()
{
	local pid

	for pid in $poked; do
		factory_next "$pid"
	done
}

test_a_missing_reference_is_found_live()
{
	miscount_all -1
	run perfaudit check --json
	undo_all
	assert_eq "$(gojq -r "$FINDINGS" <<<"$stdout")" "$wanted"
	assert_eq "$status" 1
	assert_clean
}

# check_damage FACTORY [OPTION...]: clean before the fault; reports on it; undoes it.
check_damage()
{
	factory_start "$@"
	assert_clean
	factory_next
	check_machine
	factory_next
}

test_a_list_that_is_longer_or_shorter_than_its_count_is_found()
{
	local status=0

	factory_start miscount object=pmu-list delta=-1 2>/dev/null || status=$?
	# Only newer kernels have PMU contexts.
	if ((status != 4)); then
		check_machine
		factory_next
		assert_findings 'list-count -1'
		assert_eq "$(report '.findings[0].object')" pmu_context
	fi
	factory_start miscount object=list delta=2
	check_machine
	factory_next
	assert_findings 'list-count 2'
	assert_eq "$(report '.findings[0] | "\(.object) \(.expected)"')" 'context 2'
	assert_clean
}

test_a_context_counts_its_events_with_inherit_stat()
{
	factory_start miscount object=stat bits=inherit,inherit_stat
	check_machine
	factory_next
	assert_findings 'list-count/nr_stat 1'
	assert_eq "$(report '.findings[0].expected')" 2
	assert_clean
}

test_a_file_whose_event_was_freed_is_found()
{
	check_damage dangling-file dups=2
	assert_findings 'dangling-file 3'
	assert_eq "$(report '.findings[0].pid')" "$f_pid" 'the holder'
	factory_stop
	assert_clean
}

test_an_event_freed_without_teardown_is_found()
{
	check_damage vanished-event kind=clock
	# It never put its context, nor its PMU context where there are such.
	if grep -q '"record":"pmu_context"' "$DEBUGFS/snapshot"; then
		assert_findings 'context-refcount 1' 'pmu-context-refcount 1' 'vanished-event 1'
	else
		assert_findings 'context-refcount 1' 'vanished-event 1'
	fi
	assert_eq "$(report '.findings[] | select(.class == "vanished-event") | .pid')" \
		"$f_pid" 'the creator'
	assert_clean
}

test_copies_that_outlive_their_root_are_found()
{
	check_damage root-closed children=3 forget=0
	assert_no_finding
	check_damage root-closed children=3
	assert_findings 'leaked-event/root-closed 3'
	assert_eq "$(report '.findings[0].root')" "$f_ids" 'the root'
	assert_clean
}

test_a_context_on_a_task_that_has_exited_is_found()
{
	local reaped

	for reaped in 0 1; do
		check_damage exited-context reaped=$reaped
		assert_findings 'leaked-context/task-exited 1'
		assert_eq "$(report '.findings[0].pid')" "$f_child" 'the task'
	done
	assert_clean
}

test_a_surplus_under_load_is_saved_with_its_proof() # slow
{
	start_load
	miscount_all 1
	perfaudit snapshot saved
	undo_all
	stop_load
	expect 1 perfaudit check --json saved
	assert_eq "$(gojq -r "$FINDINGS" <<<"$stdout")" "$wanted"
}

test_raw_snapshots_need_each_other()
{
	factory_start miscount
	cat "$DEBUGFS/snapshot" >first
	sleep 2
	cat "$DEBUGFS/snapshot" >second
	factory_stop
	expect 3 perfaudit check first
	assert_match "$stdout" '^inconclusive: unconfirmed'
	expect 1 perfaudit check first second
	assert_match "$stdout" "opened by +perfaudit-facto\[$f_pid\]"
}

test_run_reports_only_what_is_new()
{
	local runner old

	factory_start miscount comm=old
	mkfifo running resume
	perfaudit run --json --report report -- \
		sh -c 'echo >running; read -r _ <resume; exit 7' &
	runner=$!
	read -r _ <running
	old=$f_pid
	factory_start miscount comm=new delta=2
	echo >resume
	status=0
	wait $runner || status=$?
	factory_stop
	factory_stop "$old"
	assert_eq "$status $(gojq -r "($FINDINGS), .command.status" report)" \
		$'1 event-refcount 2 new\n7'
}

test_run_is_clean_after_a_healthy_workload()
{
	expect 0 perfaudit run --bisect -- \
		perfaudit-factory workload steps=300 cgroups=/sys/fs/cgroup
	assert_match "$stdout" '^fork=[1-9]'
}
