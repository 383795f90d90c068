# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets them
# kernels:
# timeout: 900
#
# Fails perf's allocations under "perfaudit run", around the bugs that
# bugs/error-paths.sh knows. A finding here is a new kernel bug or a false alarm.

readonly INJECTORS=(/sys/kernel/debug/fail{slab,_page_alloc})
readonly PLENTY=1000000000
readonly CGROUP=/sys/fs/cgroup/hunt
# PERF_SAMPLE_CALLCHAIN
readonly CALLCHAINS=sample=32

# set_injectors FILE=VALUE...
set_injectors()
{
	local injector setting

	for injector in "${INJECTORS[@]}"; do
		for setting; do
			set_file "$injector/${setting%=*}" "${setting#*=}"
		done
	done
}

setup()
{
	set_injectors "times=$PLENTY" verbose=0 ignore-gfp-wait=N
	set_file "${INJECTORS[1]}/min-order" 0
	mkdir "$CGROUP"
	defer rmdir "$CGROUP"
	# Only the first event at this depth meets the bug of deep-cgroup.
	perfaudit-factory events "target=$CGROUP" </dev/null >/dev/null
}

# hunt COMMAND...
hunt()
{
	local injector injected=0

	run perfaudit run --repeat 3 --blame -- "$@" </dev/null
	for injector in "${INJECTORS[@]}"; do
		injected=$((injected + PLENTY - $(<"$injector/times")))
	done
	note "$injected allocations failed"
	((status == 0)) || fail "status $status: $stdout"$'\n'"$stderr"
	assert test "$injected" -gt 0
}

# sweep 'OPTION...'...: fails each allocation of each of these calls in turn.
sweep()
{
	# shellcheck disable=SC2016 # for the inner shell
	hunt sh -ec 'for call; do
		echo "$call" $(perfaudit-factory fail-nth $call || echo BROKE)
	done' sh "$@"
	note "$stdout"
}

test_opens()
{
	sweep kind={dummy,clock,breakpoint,aux,sole} "kind=faults $CALLCHAINS" \
		'kind=pair target=cpu' "kind=clock target=$CGROUP" \
		'call=join kind=clock' 'call=join kind=pair target=cpu' call=output
}

test_opens_of_trace_events()
{
	sweep kind={tracepoint,kprobe,uprobe}
}

test_mappings()
{
	sweep call={map,move} 'call=map kind=aux' 'call=unmap kind=aux'
}

test_other_calls()
{
	sweep 'call=filter kind=tracepoint filter=child_pid==1||parent_comm~"a*"' \
		'kind=clock period=1000000000 call='{set-bpf,link} \
		'kind=tracepoint call='{set-bpf,link} \
		'kind=tracepoint bpf=1 call='{query,close} \
		'call=close kind=uprobe' 'call=modify kind=breakpoint' call={read,async}
}

test_forks()
{
	sweep 'call=fork bits=inherit '{kind=clock,kind=aux,member=breakpoint} \
		'call=fork bits=inherit kind=clock period=1000000000 bpf=1'
}

test_the_soak_s_workload()
{
	hunt perfaudit-factory workload "seed=${SEED:-1}" steps=1500 starve=2 \
		cgroups=/sys/fs/cgroup
}

# Prints where the perf core's entry points begin and end.
perf_core()
{
	awk 'wanted { end = $1; wanted = 0 }
	$3 ~ /^(__do_sys_perf_event_open|_?perf_(ioctl|mmap|read)|perf_event_(alloc|init_task|mmap))$/ {
		if (!start) start = $1
		wanted = 1
	}
	END { print "0x" start, "0x" end }' /proc/kallsyms
}

test_perf_test()
{
	local start end

	read -r start end < <(perf_core)
	set_injectors "require-start=$start" "require-end=$end"
	hunt "$TOP/tests/inject/perf-test" 3,8,21 'openat syscall event on' \
		'mmap interface' 'PERF_RECORD_' 'sys_enter_openat event' \
		'overflow signal' 'Breakpoint accounting' 'Number of exit' \
		'clock events period' 'dummy software event' 'Track with sched' \
		'backward ring' Sigtrap 'bp modify'
	note "$stdout $stderr"
}
