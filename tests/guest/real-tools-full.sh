# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets them
# Real users of perf leave it clean: while they run, once the module is loaded
# under them, and after they end.
# kernels:
# kernels-full: stock
# timeout: 400

# judge_until_stopped EVENT TOOL...: checks go on while it shuts down.
judge_until_stopped()
{
	"${@:2}" >output 2>&1 <&0 &
	until has_event "$1"; do
		kill -0 $! || fail "$2 ended: $(<output)"
		sleep 0.5
	done
	judge_twice "$1"
	kill $!
	while kill -0 $! 2>/dev/null; do
		expect 0 perfaudit check
	done
	assert_clean
}

test_perf_top()
{
	mkfifo keyboard
	judge_until_stopped cpu-clock perf top --stdio -e cpu-clock -F 50 \
		--no-bpf-event 0<>keyboard
}

test_perf_trace()
{
	judge_until_stopped raw_syscalls perf trace -a -e execve
}

# Each close waits for grace periods, with the event half torn down.
test_a_slow_shutdown()
{
	judge_until_stopped sched: perf stat -a -e 'sched:*'
}

# No kstack: 5.10's unwinder warns if a tick falls into any probe's trampoline.
test_bpftrace()
{
	judge_until_stopped cpu-clock bpftrace -e \
		'kprobe:do_exit, tracepoint:sched:sched_process_exec { printf("%s\n", comm) }
		profile:hz:9 { @[ustack] = count() }'
}

test_gdb_watchpoint()
{
	# shellcheck disable=SC2016 # gdb's register
	judge_paused ptrace_triggered gdb -batch -nx -ex starti \
		-ex 'watch -l *(long *)($sp - 8)' -ex continue \
		-ex "shell $PAUSE" -ex delete -ex continue /bin/true
}

test_stress_ng()
{
	judge_until_stopped '' stress-ng --perf --fork 1 --pthread 1 \
		--pthread-max 8 --mmap 1 --mmap-bytes 4M --io-uring 1
}
