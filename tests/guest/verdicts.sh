# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "check", "run" and "snapshot" on references that the test module miscounts.
# kernels: 6.12
# kernels-full: stock museum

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
	assert_eq "$(jq -r "$FINDINGS" <<<"$stdout")" "$wanted"
	assert_eq "$status" 1
	assert_clean
}

test_a_surplus_under_load_is_saved_with_its_proof()
{
	start_load
	miscount_all 1
	perfaudit snapshot saved
	undo_all
	stop_load
	expect 1 perfaudit check --json saved
	assert_eq "$(jq -r "$FINDINGS" <<<"$stdout")" "$wanted"
}

test_raw_snapshots_need_each_other()
{
	factory_start miscount
	cat "$DEBUGFS/snapshot" >first
	sleep 2
	cat "$DEBUGFS/snapshot" >second
	factory_stop
	expect 3 perfaudit check first
	expect 1 perfaudit check first second
	assert_match "$stdout" "opened by +perfaudit-facto\[$f_pid\]"
}

test_run_reports_only_what_is_new()
{
	local runner old

	factory_start miscount comm=old
	mkfifo running resume
	perfaudit run --json --output report -- \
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
	assert_eq "$status $(jq -r "($FINDINGS), .command.status" report)" \
		$'1 event-refcount 2 new\n7'
}

test_run_keeps_the_commands_status_apart()
{
	expect 0 perfaudit run --ktap -- sh -c 'echo noise; exit 3'
	assert_match "$stdout" '^# command: sh exited with status 3$'
	assert_match "$stdout" '^not ok 1 command$'
	assert_match "$stdout" '^ok 2 perfaudit$'
	refute_match "$stdout" noise
	assert_eq "$stderr" noise
	# shellcheck disable=SC2016 # for the inner shell
	expect 0 perfaudit run sh -c 'kill -INT $PPID; kill $$'
	assert_match "$stdout" 'killed by signal 15'
	expect 125 perfaudit run --bisect false
	expect 2 perfaudit run --output report ./missing
	assert_match "$stderr" 'cannot run ./missing'
	assert_eq "$(ls)" '' 'what it left'
}

test_run_is_clean_after_a_healthy_workload()
{
	expect 0 perfaudit run --bisect -- \
		perfaudit-factory workload steps=300 cgroups=/sys/fs/cgroup
	assert_match "$stdout" '^fork=[1-9]'
}
