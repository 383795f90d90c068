# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets them
# Real users of perf are clean under --repeat 10, whatever others do to the counts.
# kernels:
# kernels-full: 6.12 5.10 7.3 6.12-arm64
# prepare: tests/repeat/build-selftests
# timeout: 900

# The root of an arm64 guest has neither bpftrace nor gdb, and only it has KVM.
setup()
{
	cat >programs <<-'EOF'
		set -e
		perf stat -e task-clock,faults -o /dev/null true
		perf record -e cpu-clock -g --namespaces -B -N --no-bpf-event -o /dev/null true
		# An older kernel lacks what some of them test. On 5.10 one waits for ever,
		# and one meets the real bug of split-aux.
		for selftest in "$TOP/build/selftests/$HOSTTYPE"/*; do
			[[ $KERNEL$selftest == 5.10*/@(watermark_signal|mmap) ]] ||
				"$selftest" || :
		done
		if [[ $HOSTTYPE == aarch64 ]]; then
			exec perfaudit-factory vm vcpus=2
		fi
		bpftrace -e 'kprobe:do_exit, tracepoint:syscalls:sys_enter_getpid { @n = count() }
			profile:hz:9 { @[ustack] = count(); exit() }'
		gdb -batch -nx --readnever -ex starti -ex 'watch -l *(long *)($sp - 8)' \
			-ex continue -ex delete -ex continue /bin/true
	EOF
}

programs_are_clean()
{
	run_command --repeat 10 -- bash programs
	assert_no_finding
	note "$(report '.not_covered + (.notes | map(select(.name == "further_runs"))) |
		.[] | "\(.name): \(.text)"')"
}

test_on_an_idle_machine() # slow
{
	programs_are_clean
}

test_on_a_busy_machine()
{
	start_daemon zombies,sockets,directories,spaces,stacks,cgroups every=1000
	while :; do
		perfaudit-factory events count=2 pages=1 </dev/null
		sleep 0.5
	done >/dev/null &
	programs_are_clean
}
