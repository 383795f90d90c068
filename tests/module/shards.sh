# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Births and deaths of events leave alone the one lock that all CPUs share.
# kernels:
# kernels-full: museum
# vm: --cpus 16
# timeout: 900

readonly EVENTS=20 FORKS=10 CPUS=16

# statistic CLASS: prints how often it was taken, and how often waited for.
statistic()
{
	awk -v class="$1:" '$1 == class { taken = $9; waits = $3 }
		END { print taken + 0, waits + 0 }' /proc/lock_stat
}

test_a_fork_storm_takes_the_shards_locks()
{
	local births=$((CPUS * EVENTS * (FORKS + 1))) common common_waits own own_waits

	echo 0 >/proc/lock_stat
	set_file /proc/sys/kernel/lock_stat 1
	factory_start fork-storm count=$EVENTS forks=$FORKS
	echo 0 >/proc/sys/kernel/lock_stat
	read -r common common_waits < <(statistic '&pa_common->lock')
	read -r own own_waits < <(statistic '&shard->lock')
	note "$births births and deaths: the common lock was taken $common times" \
		"($common_waits waits), the shards' $own times ($own_waits waits)"
	assert test "$own" -ge $((2 * births))
	assert test "$common" -lt $((births / 20))
	factory_stop
	assert_clean
}
