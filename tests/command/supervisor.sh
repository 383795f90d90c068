# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # for inner shells; run() sets them
# Only the command's descendants are ended. Of the three commands that share the
# supervisor, watch needs no kernel; tests/unit/supervise_test.c has run's part.
# kernels: host
# timeout: 60

is_alive()
{
	[[ $(ps -o stat= -p "$1") == [^Z]* ]]
}

is_gone()
{
	! is_alive "$1"
}

# Leaves an orphan in a session of its own, and waits to be ended.
readonly COMMAND='(setsid sleep 600 & echo $! >orphan); echo $PPID >supervisor
	exec sleep 600'

test_a_reader_of_the_report_gets_it()
{
	mkfifo finished
	perfaudit watch -c 1 -- sleep 600 > >(cat >report; echo >finished) || :
	read -r _ <finished
	assert_match "$(<report)" '^too short to judge'
}

test_an_older_child_and_its_later_orphan_are_spared()
{
	mkfifo go
	sh -c '(read -r _ <go; (sleep 600 & echo $! >stray); : >made; exec sleep 600) &
		echo $! >agent; exec perfaudit watch -w 1h -- sh -c "$0"' "$COMMAND" >report &
	wait_until test -s supervisor
	echo >go
	wait_until test -e made
	assert_eq $(($(ps -o ppid= -p "$(<orphan)"))) "$(<supervisor)" "the orphan's parent"
	refute test $(($(ps -o ppid= -p "$(<stray)"))) = "$(<supervisor)"

	status=0
	kill $!
	wait $! || status=$?
	assert_eq "$status" 3
	assert_match "$(<report)" '^too short to judge'
	assert is_gone "$(<orphan)"
	assert is_alive "$(<agent)"
	assert is_alive "$(<stray)"
}

test_killing_the_started_pid_kills_the_supervisor()
{
	sh -c 'sleep 600 & exec perfaudit watch -- sh -c "$0"' "$COMMAND" &
	wait_until test -s supervisor
	# Until then it is in the case's process group, and dies with that.
	wait_until grep -qx sleep "/proc/$(<orphan)/comm"
	defer kill "$(<orphan)"
	refute test "$(<supervisor)" = $!
	kill -KILL $!
	wait_until is_gone "$(<supervisor)"
}

test_a_pid_namespace_with_the_outer_proc()
{
	unshare -Urpf true || skip 'no pid namespace can be made'
	expect 0 unshare -Urpf bash -c 'sleep 600 & agent=$!
		perfaudit watch -w 1h --csv csv -- sh -c "$0" >report &
		until [[ -s supervisor && -s csv ]]; do sleep 0.01; done
		kill $!; wait $!
		kill -0 $agent && ! kill -0 $(<orphan)' "$COMMAND"
	assert_match "$(<report)" '^(sh|sleep)\[[0-9]+\]'
}
