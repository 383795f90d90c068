# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets the variables
# The predictions of perfaudit why, against the real mmap().
# kernels: stock
# kernels-full: ports
# timeout: 600

# Each kernel gets a seed of its own.
test_predictions_match_mmap()
{
	local rounds=${FULL:+150} seed=${KERNEL//[!0-9]/} refused

	: "${rounds:=20}"
	set_file /proc/sys/kernel/perf_event_mlock_kb 516
	expect 0 perfaudit-factory predictions "seed=$seed" "rounds=$rounds"
	refused=${stdout##*refused=}
	note "seed $seed: $refused of $rounds refused"
	assert test "$refused" -gt 0 -a "$refused" -lt "$rounds"
}

test_capability_in_a_user_namespace_does_not_count()
{
	local pid

	mkfifo input
	as_user 1201 prlimit --memlock=0 unshare --map-root-user \
		perfaudit-factory refused pages=512 bits=exclude_kernel \
		memlock=0 <>input >output &
	wait_until grep -q hold output
	assert_match "$(<output)" '^errno=1$'
	pid=$(sed -n 's/^pid=//p' output)

	expect 1 perfaudit why --pid "$pid" --pages 512
	assert_match "$stdout" 'lacks CAP_IPC_LOCK'
}
