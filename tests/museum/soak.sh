# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: museum
# timeout: 600
#
# Abuse under KASAN and lockdep: a random workload, CPU hotplug and readers of
# every file, while the module comes and goes. The rig fails a boot on any
# splat. "make soak" sets SOAK_MINUTES; without it this is the short form.

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

readonly MINUTES=${SOAK_MINUTES:-0} SEED=${SOAK_SEED:-1}
readonly KMEMLEAK=/sys/kernel/debug/kmemleak
readonly FAILURES=1000000000
# shellcheck disable=SC2034 # for the runner; only a hang should reach it
timeout=$((600 + MINUTES * 600))

# A reader's open file pins the module, so readers stand aside for an unload.
read_forever()
{
	local file idle

	while [[ ! -f stop ]]; do
		idle=0.2
		for file in "$DEBUGFS"/*; do
			[[ ! -f unloading ]] || break
			mapfile 2>/dev/null <"$file" || break
			echo "${file##*/}" >>reads
			idle=0
		done
		read -rt "$idle" <>silence || :
	done
}

hotplug_forever()
{
	while [[ ! -f stop ]]; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		sleep 0.5
		echo 1 >/sys/devices/system/cpu/cpu1/online
		echo >>hotplugs
		sleep 3
	done
}

unload_under_readers()
{
	[[ -d /sys/module/perfaudit ]] || return 0
	# The first attempt races with them.
	rmmod perfaudit 2>/dev/null && return
	: >unloading
	wait_until rmmod perfaudit 2>/dev/null
	rm unloading
}

# abuse SECONDS LOADS STEP: runs STEP until both amounts are reached.
abuse()
{
	local end=$((SECONDS + $1)) loads helpers=() operation done_counts=

	# The loads set the pace, so they come first.
	renice -n 10 $BASHPID >/dev/null
	factory_start workload "seed=$SEED" cgroups=/sys/fs/cgroup
	mkfifo silence
	: >reads
	for _ in 1 2 3; do
		read_forever &
		helpers+=($!)
	done
	renice -n 0 $BASHPID >/dev/null
	hotplug_forever &
	helpers+=($!)
	for ((loads = 0; loads < $2 || SECONDS < end; loads++)); do
		unload_under_readers
		"$3"
	done
	: >stop
	wait "${helpers[@]}"
	factory_stop

	for operation in open group cgroup close map aux unmap redirect toggle \
		pass thread fork exec; do
		local -n count=f_$operation
		done_counts+=" $operation=$count"
		((count || !MINUTES)) || fail "the workload did no $operation"
	done
	assert test "$f_open" -gt 0 -a -s hotplugs
	((!MINUTES)) || assert_eq "$(sort -u reads | wc -l)" 10 'files read'
	note "seed $SEED: $loads loads, $(wc -l <reads) files read," \
		"$(wc -l <hotplugs) hotplugs,$done_counts"
}

load_and_check()
{
	modprobe perfaudit
	check
	found
}

# Failed allocations may cost the load or the verdict, but never make a finding.
load_and_check_starved()
{
	modprobe perfaudit 2>/dev/null || return 0
	check 2>check.err
	((status == 0 || status == 2 || status == 3)) ||
		fail "status $status: $(<report.json) $(<check.err)"
}

# Fails one in 20 of the allocations that have a module's frame on their stack.
inject_failures()
{
	local injector=/sys/kernel/debug/$1 setting

	defer write_file "$injector/probability" 0
	for setting in verbose=0 ignore-gfp-wait=N "times=$FAILURES" \
		require-start=0xffffffffa0000000 require-end=0xffffffffff000000 \
		"${@:2}" probability=5; do
		echo "${setting#*=}" >"$injector/${setting%=*}"
	done
}

stop_failures()
{
	local injector injected=0

	for injector in /sys/kernel/debug/fail{slab,_page_alloc}; do
		echo 0 >"$injector/probability"
		injected=$((injected + FAILURES - $(<"$injector/times")))
	done
	note "$injected allocations failed"
	assert test "$injected" -gt 0
}

# The short form boots without kmemleak, which is slow.
nothing_leaked()
{
	((MINUTES)) || return 0
	unload_module
	sleep 5
	echo scan >"$KMEMLEAK"
	echo scan >"$KMEMLEAK"
	assert_eq "$(<"$KMEMLEAK")" '' "kmemleak's report"
}

test_abuse()
{
	abuse $((MINUTES * 45)) $((MINUTES ? MINUTES * 10 : 2)) load_and_check
	nothing_leaked
}

test_abuse_with_failing_allocations()
{
	inject_failures failslab
	inject_failures fail_page_alloc min-order=0 ignore-gfp-highmem=N
	abuse $((MINUTES * 15)) $((MINUTES ? MINUTES * 2 : 2)) \
		load_and_check_starved
	stop_failures
	load_and_check
	nothing_leaked
}

test_an_endless_opener_meets_a_cap_and_no_log()
{
	reload_module max_objects=256
	factory_start events count=300 uid=1000 unprivileged=1
	assert_match "$(<"$DEBUGFS/status")" 'table_full +[1-9]'
	assert test "$(kernel_log | wc -l)" -le 4
	factory_stop
}
