# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The unwinder of 5.10 has no data for any kprobe's trampoline. It says so once in
# a boot, if a sample with a call chain falls into one. That kernel also counts a
# page fault of such a sample as a miss of the probe.
# kernels:
# kernels-full: 5.10
# vm: --append unwinder=unheard

test_its_complaint_is_no_finding()
{
	cat >profile <<-'EOF'
		until dmesg | grep 'WARNING: stack going'; do
			perf record -q -B -N --no-bpf-event -a -g -e cpu-clock -F 2000 \
				-o /dev/null -- perfaudit-factory workload steps=300
		done
	EOF
	run_command -- sh -e profile
	assert_no_finding
	assert_match "$(report '.notes[].name')" kernel_advice
	note "$(kernel_log | grep WARNING)"
}
