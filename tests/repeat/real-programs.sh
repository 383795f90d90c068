# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Real programs are clean under run --repeat, and a partial trace never is.
# kernels: 6.12
# kernels-full: 5.10 7.3
# timeout: 600

stays_clean()
{
	expect 0 perfaudit run --repeat 3 -- "$@"
	assert_match "$stdout" '^command: .* exited with status 0'
}

test_perf_record()
{
	stays_clean perf record -g -a -e cpu-clock -F 50 --no-bpf-event -B -N \
		-o /dev/null true
}

test_perf_stat() # slow
{
	stays_clean perf stat -e task-clock,faults,sched:sched_switch sh -c '/bin/true; :'
}

test_perf_trace() # slow
{
	stays_clean perf trace -e execve true
}

test_bpftrace() # slow
{
	stays_clean bpftrace -e 'kprobe:do_exit, tracepoint:sched:sched_switch { @ = count() }
		profile:hz:9 { @stacks[kstack, ustack] = count() } interval:ms:100 { exit() }'
}

test_gdb_watchpoint() # slow
{
	# shellcheck disable=SC2016 # gdb's register
	stays_clean gdb -batch -nx -ex starti -ex 'watch -l *(long *)($sp - 8)' \
		-ex continue -ex delete -ex continue /bin/true
}

test_each_run_leaves_a_daemon_with_events_and_a_ring() # slow
{
	mkfifo never
	stays_clean bash -c 'echo >>runs; read -r < <(perfaudit-factory events count=2 pages=1 \
		kind=tracepoint 0<>never | grep --line-buffered ^hold)'
	expect 0 perfaudit list
	assert_eq "$(grep -c sched: <<<"$stdout")" $((2 * $(wc -l <runs))) 'the events that live on'
}

test_a_full_table_is_inconclusive()
{
	set_file "$PARAMETERS/max_traced" 64
	expect 3 perfaudit run --repeat 3 --json -- perfaudit-factory events count=100 </dev/null
	assert_eq "$(gojq -r .reason <<<"$stdout")" trace_full
	assert_match "$stdout" max_traced
}

test_an_interrupt_ends_the_repeats_without_a_verdict()
{
	# shellcheck disable=SC2016 # for the inner shell
	expect 3 perfaudit run --repeat 3 -- sh -c 'echo >>runs; kill -INT $PPID'
	assert_match "$stdout" '^inconclusive: interrupted'
	assert_eq "$(wc -l <runs)" 1
}
