# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2119,SC2154 # drivers without faults; run() sets variables
# run --repeat beside perf record on every CPU and daemons that keep ever more.
# kernels:
# kernels-full: 6.12
# timeout: 900

test_perf_stat_is_clean_five_times_and_a_rare_leak_is_found()
{
	local i runs=0

	load_keeper
	load_toy
	mkfifo running resume
	perf record -a -e cpu-clock -F 20 -B -N --no-bpf-event -o /dev/null \
		-- sh -c "$PAUSE" &>output &
	read -r _ <running
	start_daemon "${ALL_THAT_DAEMONS_KEEP/,keeper/}" every=1000
	for ((i = 1; i <= 5; i++)); do
		run_command --repeat 3 -- perf stat -o /dev/null true
		assert_no_finding
		runs=$((runs + 4 + $(report '[.notes[] |
			select(.name == "further_runs").count] | add // 0')))
		progress "$i clean, in $runs runs"
	done

	echo 4 >"$KEEPER"/leak_of
	echo 1 >"$KEEPER"/leak_in
	run_factory --repeat 3 -- use-keeper
	leaks_in_some_runs
	note "$(report '.findings[].summary')"
}
