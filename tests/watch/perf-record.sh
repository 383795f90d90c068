# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit watch on a real perf record that switches its output.
# kernels:
# kernels-full: 6.12
# timeout: 600

# rotate PID: returns once that perf record has written one more file.
rotate()
{
	local before

	before=$(echo perf.data.*)
	/bin/true
	# A signal that comes while it is still writing is dropped.
	while [[ $(echo perf.data.*) == "$before" ]]; do
		kill -USR2 "$1"
		sleep 0.3
	done
}

# Debian's perf keeps each file mapped that it has searched for build ids. The
# switches pace the watch, since an emulated one takes any time.
test_a_rotating_perf_record_grows_in_its_mappings()
{
	local perf watcher

	perf record -q -a -e cpu-clock -F 50 -m 16 -o perf.data --no-no-buildid \
		-N --synth=no --no-bpf-event --switch-output=signal &
	perf=$!
	wait_until test -e perf.data
	rotate "$perf"
	perfaudit watch --pid "$perf" --max events=+0 --max rings=+0 >report &
	watcher=$!
	for _ in {1..12}; do
		rotate "$perf"
	done
	kill -TERM "$watcher"
	wait "$watcher"
	stdout=$(<report)
	assert_match "$stdout" "^mappings grow by .*, most in perf\[$perf\]"
	assert_match "$stdout" '^  next: pmap'
	assert_match "$stdout" '^events +perf events +([1-9]) +\1 +\1 +0/s  flat'
	assert test "$(grep -c perf.data "/proc/$perf/maps")" -ge 12
}
