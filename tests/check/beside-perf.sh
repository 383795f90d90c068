# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Beside perf on every CPU, Debian 13's own kernel is clean, and a fault shows.
# kernels: 6.12-trixie

# start_perf NAME ARGUMENT...: returns once it is at work.
start_perf()
{
	mkdir "$1"
	mkfifo "$1"/{running,resume}
	(cd "$1" && exec perf "$@" -- sh -c "$PAUSE") >"$1/output" 2>&1 &
	read -r _ <"$1/running"
}

test_perf_on_every_cpu_is_clean_and_a_wrong_refund_is_one_fault()
{
	defer unload_module
	start_perf record -a -e cpu-clock -F 20 -B -N --no-bpf-event -o /dev/null
	start_perf stat -a
	assert has_event '"kind":"cpu-clock".*"cpu":1,.*"buffer"'
	assert_clean

	factory_start wrong-mm
	expect 1 perfaudit check
	assert_eq "$(grep -c '^pinned-drift: ' <<<"$stdout")" 1 entries
	assert_match "$stdout" "^  too high .*\[$f_pid\]"
	assert_match "$stdout" "^  too low .*\[$f_child\]"
	assert_match "$stdout" '^findings: 1, on .* \(live\)$'
	expect 1 perfaudit check --json
	assert_eq "$(gojq -c '[.findings[].excess]' <<<"$stdout")" \
		"[$f_child_pinned,$f_pinned]"
}
