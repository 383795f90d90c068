# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Readers and reloads get in nobody's way.
# kernels: 6.1
# kernels-full: 5.10 7.3 6.1-rt
# timeout: 600

# assert_whole FILE EVENTS
assert_whole()
{
	local lines events=0 line

	mapfile -t lines <"$1"
	assert_eq "${lines[-1]}" \
		"{\"record\":\"end\",\"count\":$((${#lines[@]} - 1))}"
	for line in "${lines[@]}"; do
		[[ $line != '{"record":"event",'* ]] || events=$((events + 1))
	done
	assert_eq $events "$2" "the events in $1"
}

test_a_slow_reader_keeps_its_own_capture_and_the_module()
{
	local first other

	factory_start events count=100
	exec 3<"$DEBUGFS/snapshot"
	IFS= read -r first <&3
	cat "$DEBUGFS/snapshot" >one &
	other=$!
	cat "$DEBUGFS/snapshot" >two
	wait $other
	assert_whole one 100
	assert_whole two 100

	factory_stop
	refute rmmod perfaudit
	cat "$DEBUGFS/snapshot" >after
	assert_whole after 0
	{
		echo "$first"
		cat <&3
	} >slow
	assert_whole slow 100
	exec 3<&-
	rmmod perfaudit
}

test_loading_and_unloading_under_load()
{
	local i

	start_load
	for ((i = 0; i < (${#FULL} ? 6 : 2); i++)); do
		reload_module
		expect 0 perfaudit check
	done
	stop_load
	read_table events
	assert_eq ${#table[@]} 1 'lines of events'
	assert_clean
}
