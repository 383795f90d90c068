# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Real users of perf leave it clean: while they run, once the module is loaded
# under them, and after they end.
# timeout: 400
# kernels: 6.12
# kernels-full: 5.10 7.3

test_perf_record()
{
	clean_while_paused cpu-clock perf record -g -B -N --no-bpf-event -m 256 \
		-e cpu-clock -F 100 -- sh -c "/bin/true; $PAUSE"
}

test_perf_stat()
{
	clean_while_paused sched:sched_switch perf stat \
		-e '{task-clock,faults},sched:sched_switch' -- \
		sh -c "(/bin/true; $PAUSE); true"
}

# clean_until_stopped EVENT TOOL...: checks go on while it shuts down.
clean_until_stopped()
{
	"${@:2}" >output 2>&1 <&0 &
	until has_event "$1"; do
		kill -0 $! || fail "$2 ended: $(<output)"
		sleep 0.5
	done
	assert_clean_with "$1"
	kill $!
	while kill -0 $! 2>/dev/null; do
		expect 0 perfaudit check
	done
	assert_clean
}

test_perf_top() # slow
{
	mkfifo keyboard
	clean_until_stopped cpu-clock perf top --stdio -e cpu-clock -F 50 \
		--no-bpf-event 0<>keyboard
}

test_perf_trace() # slow
{
	clean_until_stopped raw_syscalls perf trace -a -e execve
}

# Each close waits for grace periods, with the event half torn down.
test_a_slow_shutdown() # slow
{
	clean_until_stopped sched: perf stat -a -e 'sched:*'
}

test_bpftrace() # slow
{
	clean_until_stopped cpu-clock bpftrace -e \
		'kprobe:do_exit, tracepoint:sched:sched_process_exec { printf("%s\n", comm) }
		profile:hz:9 { @[kstack, ustack] = count() }'
}

test_gdb_watchpoint() # slow
{
	# shellcheck disable=SC2016 # gdb's register
	clean_while_paused ptrace_triggered gdb -batch -nx -ex starti \
		-ex 'watch -l *(long *)($sp - 8)' -ex continue \
		-ex "shell $PAUSE" -ex delete -ex continue /bin/true
}

test_stress_ng() # slow
{
	clean_until_stopped '' stress-ng --perf --fork 1 --pthread 1 \
		--pthread-max 8 --mmap 1 --mmap-bytes 4M --io-uring 1
}
