# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# This kernel refuses a probe on a function's entry, where ftrace has its place.
# With a second emulated CPU, each of the firmware's TLB flushes waits for its turn.
# kernels:
# kernels-full: 6.12-riscv64
# vm: --cpus 1

test_events_are_listed_and_the_verdict_is_never_clean()
{
	refute write_file /sys/kernel/tracing/kprobe_events 'r vfs_read'
	factory_start events kind=cycles pages=1
	expect 3 perfaudit list
	assert_match "$stdout" "^ *$f_ids +cycles .* $f_pid "
	expect 3 perfaudit check
	assert_match "$stdout" '^inconclusive: probes_off'
}
