# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() sets the variables
# The predictions of perfaudit why, against the real mmap().
# kernels: 6.1 7.3
# kernels-full: 5.10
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
	# shellcheck disable=SC2317 # factory_start calls it
	perfaudit-factory()
	{
		exec setpriv --reuid=1201 --regid=1201 --clear-groups \
			unshare --map-current-user --keep-caps \
			perfaudit-factory "$@"
	}
	factory_start refused pages=512 bits=exclude_kernel memlock=0
	assert_eq "$f_errno" 1 errno
	assert_match "$(<"/proc/$f_pid/status")" '^CapEff:.*ffff$'

	expect 1 perfaudit why --pid "$f_pid" --pages 512
	assert_match "$stdout" 'lacks CAP_IPC_LOCK'
}
