# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with run(), factories and cases
# Helpers for cases about "perfaudit check".

# And everything stood still enough to be judged.
assert_clean()
{
	expect 0 perfaudit check
	refute_match "$stdout" 'never stood still'
}

# start_load [OPTION...]: opens, forks, maps and closes on every CPU.
start_load()
{
	factory_start workload cgroups=/sys/fs/cgroup "$@"
	load=$f_pid
}

stop_load()
{
	factory_stop "$load"
	assert test $((f_open && f_close && f_map && f_fork)) = 1
}

# check_under_load COUNT [OPTION...]: every one of so many checks is clean, and
# at most one in five leaves a busy count unjudged.
check_under_load()
{
	local i busy=0 limit=$(($1 / 5)) start=$SECONDS

	start_load "${@:2}"
	for ((i = 0; i < $1; i++)); do
		expect 0 perfaudit check
		[[ $stdout != *'never stood still'* ]] || busy=$((busy + 1))
		((busy <= limit)) ||
			fail "$busy of $((i + 1)) checks left a count busy: $stdout"
	done
	stop_load
	note "$1 checks in $((SECONDS - start)) s beside $f_open opens," \
		"$f_map maps and $f_fork forks; $busy left a busy count uncovered"
	assert_clean
}

# The tool runs this, which holds it at work until the case lets go.
readonly PAUSE='echo >running; read -r _ <resume'

has_event()
{
	grep -q "\"record\":\"event\".*$1" "$DEBUGFS/snapshot"
}

assert_clean_with()
{
	assert has_event "$1"
	expect 0 perfaudit check
	[[ $FULL ]] || return 0
	reload_module
	expect 0 perfaudit check
}

# clean_while_paused EVENT TOOL...: for a tool that runs $PAUSE.
clean_while_paused()
{
	mkfifo running resume
	"${@:2}" >output 2>&1 &
	read -r _ <running
	assert_clean_with "$1"
	echo >resume
	wait $! || fail "$2 failed: $(<output)"
	assert_clean
}
