# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bursts and crowds on one CPU that nothing preempts: no loss, and no surprise.
# kernels:
# kernels-full: 6.12
# vm: --cpus 1 --memory 2G --append preempt=none
# timeout: 400

readonly CAGE=/sys/fs/cgroup/cage

# make_cage FILE VALUE
make_cage()
{
	echo '+cpu +memory' >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $CAGE
	defer wait_until rmdir $CAGE
	echo "$2" >"$CAGE/$1"
}

in_cage()
(
	echo 0 >$CAGE/cgroup.procs
	exec "$@"
)

test_one_fork_copies_many_events()
{
	factory_start fork-burst count=6000
	assert_no_loss
	expect 0 perfaudit check
}

# Judging so many would take minutes in an emulated guest.
test_one_fork_copies_100000_events()
{
	ulimit -n 110000
	factory_start fork-burst count=100000
	assert_no_loss
	assert test "$(wc -l <"$DEBUGFS/brief")" -gt 200000
}

test_a_real_time_task_forks()
{
	factory_start fork-burst count=1000 forks=6 fifo=1
	assert_no_loss
	expect 0 perfaudit check
}

test_children_share_more_descriptors_than_fit_in_a_snapshot()
{
	set_file "$PARAMETERS/max_objects" 65536
	factory_start fork-burst count=1000 forks=100 bits=disabled
	assert_no_loss
	expect 0 perfaudit check
	assert_eq "$(grep -c '"record":"holder"' "$DEBUGFS/counts")" 4000
}

test_a_file_keeps_only_what_it_shows_and_its_reader_pays()
{
	local kept

	factory_start fork-burst count=1000 forks=60 bits=disabled
	make_cage memory.max max
	kept=$(in_cage sh -c "exec 3<$DEBUGFS/status; exec grep ^kernel $CAGE/memory.stat")
	assert test "$(awk '$1 == "kernel" { print $2 }' <<<"$kept")" -lt 1000000
	kept=$(in_cage sh -c "exec 3<$DEBUGFS/holders; exec grep ^kernel $CAGE/memory.stat")
	assert test "$(awk '$1 == "kernel" { print $2 }' <<<"$kept")" -gt 6000000
}

test_a_capture_that_does_not_fit_kills_nothing()
{
	factory_start fork-burst count=1000 forks=100 bits=disabled
	make_cage memory.max 8M
	expect 2 in_cage perfaudit list
	assert_match "$stderr" 'a snapshot needs more memory than'
	factory_start memory-hog spare=36
	expect 2 perfaudit list
	assert_match "$stderr" 'a snapshot needs more memory than'
	refute_match "$(kernel_log)" 'oom-kill'
}

is_capturing()
{
	[[ $(<"$PARAMETERS/progress") != '0 '* ]]
}

test_a_reader_is_told_who_keeps_it_waiting()
{
	factory_start fork-burst count=1000 forks=60 bits=disabled
	# A tenth of a CPU, so that the capture cannot pass between two polls.
	make_cage cpu.max '10000 100000'
	in_cage cat "$DEBUGFS/status" >/dev/null &
	wait_until is_capturing
	echo '1000 1000000' >$CAGE/cpu.max
	perfaudit check >/dev/null 2>errors &
	wait_until grep -q 'waiting for the snapshot of cat\[' errors
	echo max >$CAGE/cpu.max
	wait $!
}
