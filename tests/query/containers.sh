# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A pid means what it means to the caller, and explanations name namespaces.
# kernels: 6.12

# contain COMM FACTORY...: starts it as pid 1 of a namespace. Sets $host_pid.
contain()
{
	mkfifo "$1.in"
	unshare --pid --fork --kill-child perfaudit-factory "${@:2}" "comm=$1" \
		<>"$1.in" >"$1.out" &
	wait_until grep -q hold "$1.out"
	read -r host_pid _ <"/proc/$!/task/$!/children" || :
}

# inside COMMAND...: in the latest container. /proc stays the host's.
inside()
{
	nsenter --target "$host_pid" --pid "$@"
}

test_pids_are_the_callers()
{
	local other

	contain other events count=3
	other=$host_pid
	contain agent events count=2

	expect 0 inside perfaudit who --pid 1
	assert_match "$stdout" '^2 events'
	assert_match "$stdout" 'make agent\[1\] close'
	expect 2 inside perfaudit why --pid "$other"
	assert_match "$stderr" "no process $other in this pid namespace; .* other\[host $other\]"
	expect 0 inside perfaudit list --raw --noheadings -o HOLDER,PID -Q 'KIND=dummy'
	assert_eq "$(sort -u <<<"$stdout" | xargs)" 'agent 1 other'
	expect 0 inside perfaudit
	assert_match "$stdout" "^other +host $other "

	expect 0 perfaudit who --pid 1
	assert_match "$stdout" "^No perf event matches. Pid 1 is the host's here. other\[$other\]"
}

test_saved_snapshots_follow_their_reader() # slow
{
	perfaudit snapshot before
	contain agent events count=2
	perfaudit snapshot host
	inside perfaudit snapshot own

	expect 0 inside perfaudit list --from host --pid 1 --raw --noheadings -o PID
	assert_eq "$(xargs <<<"$stdout")" '1 1'
	expect 0 perfaudit list --from own --pid "$host_pid" --raw --noheadings -o PID
	assert_eq "$(xargs <<<"$stdout")" "$host_pid $host_pid"
	expect 1 inside perfaudit-diff --json --pid 1 before own
	assert_eq "$(gojq -c '[.groups[] | select(.object == "event") | .pid, .host_pid]' <<<"$stdout")" \
		"[1,$host_pid]"
}

test_why_names_the_pid_namespace()
{
	local target

	contain target events
	target=$host_pid
	contain profiler bad-open "on=$target"
	expect 0 inside perfaudit why --pid 1 --json
	assert_match "$stdout" \
		"$target is the host's pid of target, which lives outside the caller's pid namespace"
	assert_refusal 'bad-open on=4000000' ESRCH no-task 'task 4000000 does not exist'
	refute_match "$stdout" '"cause".*namespace'
}

test_why_names_the_user_and_mount_namespaces()
{
	expect 0 as_user 1201 unshare --map-current-user --keep-caps \
		perfaudit-factory bad-open on=-1 cpu=0 </dev/null
	expect 0 unshare --mount perfaudit-factory bad-open kind=uprobe path=/absent </dev/null
	expect 0 perfaudit why --json
	assert_match "$(gojq -r '.calls[1].cause' <<<"$stdout")" 'needs 0 or less. The caller is in a user namespace'
	assert_match "$(gojq -r '.calls[0].cause' <<<"$stdout")" "caller's own mount namespace"
}
