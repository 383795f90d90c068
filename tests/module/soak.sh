# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: museum
# timeout: 600
#
# Abuse under KASAN and lockdep: a random workload, CPU hotplug and readers of
# every file, while the module comes and goes. The rig fails a boot on any
# splat. "make soak" sets SOAK_MINUTES; without it this is the short form.

readonly MINUTES=${SOAK_MINUTES:-0} SEED=${SOAK_SEED:-1}
readonly INJECTORS=(/sys/kernel/debug/fail{slab,_page_alloc})
readonly FAILURES=1000000000
# shellcheck disable=SC2034 # for the runner; only a hang should reach it
timeout=$((600 + MINUTES * 600))

# Under kmemleak, starting one of the host's programs takes half a second.
pause()
{
	read -rt "$1" <>silence || :
}

prepare_for_abuse()
{
	files=("$DEBUGFS"/*) RANDOM=$SEED
	mkfifo silence
	cp /bin/busybox .
	strip --strip-debug -o perfaudit.ko "$(modinfo -n perfaudit)"
}

# read_forever FIRST: goes round the files. An open file pins the module, so
# readers stand aside for an unload.
read_forever()
{
	local turn=$1 file

	while [[ ! -f stop ]]; do
		file=${files[turn % ${#files[@]}]}
		if [[ ! -s unloading ]] && mapfile 2>/dev/null <"$file"; then
			: >"read-${file##*/}"
			echo >>reads
			((++turn))
		else
			pause 0.3
		fi
	done
}

every_file_was_read()
{
	local marks=(read-*)

	((${#marks[@]} == ${#files[@]}))
}

hotplug_forever()
{
	while [[ ! -f stop ]]; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		pause 0.5
		echo 1 >/sys/devices/system/cpu/cpu1/online
		echo >>hotplugs
		pause $((MINUTES ? 15 : 3))
	done
}

# Each attempt races with the last readers.
unload_under_readers()
{
	[[ -d /sys/module/perfaudit ]] || return 0
	echo >unloading
	until ./busybox rmmod perfaudit 2>/dev/null; do
		pause 0.1
	done
	: >unloading
}

# The default reserve and the census take most of a load's time here. A small
# reserve also keeps its worker busy.
load_briefly()
{
	./busybox insmod perfaudit.ko reserve=384 census=0
}

load_and_linger()
{
	load_briefly
	pause "0.$((RANDOM % 4 + 3))"
}

# abuse SECONDS LOADS THOROUGH BRIEF: loads the module until both amounts are
# reached, through the command THOROUGH at one turn in 20, and else BRIEF.
abuse()
{
	local start=$SECONDS loads=0 helpers=() operation done_counts=
	local files turn

	prepare_for_abuse
	# The loads set the pace, so they come first.
	renice -n 10 $BASHPID >/dev/null
	factory_start workload "seed=$SEED" cgroups=/sys/fs/cgroup relax=1
	renice -n 0 $BASHPID >/dev/null
	: >reads
	for turn in 0 3 6; do
		read_forever $turn &
		helpers+=($!)
	done
	hotplug_forever &
	helpers+=($!)
	while ((loads < $2 || SECONDS - start < $1)) ||
		{ ((MINUTES)) && ! every_file_was_read; }; do
		unload_under_readers
		if ((loads++ % 20)); then "$4"; else "$3"; fi
		((loads % 10)) || progress "$loads loads of $2 in $((SECONDS - start)) s"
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
	note "$loads loads, $(wc -l <reads) files read," \
		"$(wc -l <hotplugs) hotplugs,$done_counts"
}

load_and_check()
{
	modprobe perfaudit
	check_machine
	assert_no_finding
}

# fail_allocations PERCENT
fail_allocations()
{
	local injector

	for injector in "${INJECTORS[@]}"; do
		echo "$1" >"$injector/probability"
	done
}

# Failed allocations may cost the verdict, but never make a finding.
load_and_check_starved()
{
	fail_allocations 0
	modprobe perfaudit
	fail_allocations 5
	check_machine 2>check.err
	((status == 0 || status == 2 || status == 3)) ||
		fail "status $status: $(<report.json) $(<check.err)"
}

# Few loads survive one failure in 20, so the rate during a load varies.
load_and_linger_starved()
{
	local rates=(0 1 1 5)

	fail_allocations "${rates[RANDOM % ${#rates[@]}]}"
	load_briefly 2>/dev/null || echo >>refused
	fail_allocations 5
	pause 0.5
}

# Aims an injector at the allocations that have a module's frame on their stack.
aim_injector()
{
	local injector=$1 setting

	defer write_file "$injector/probability" 0
	for setting in verbose=0 ignore-gfp-wait=N "times=$FAILURES" \
		require-start=0xffffffffa0000000 require-end=0xffffffffff000000 \
		"${@:2}"; do
		echo "${setting#*=}" >"$injector/${setting%=*}"
	done
}

# The kernel leaks a new cache's name if it cannot add the cache to sysfs.
spare_slab_sysfs()
{
	local range injector

	mapfile -t range < <(grep -m1 -A1 ' sysfs_slab_add$' /proc/kallsyms)
	for injector in "${INJECTORS[@]}"; do
		echo "0x${range[0]%% *}" >"$injector/reject-start"
		echo "0x${range[1]%% *}" >"$injector/reject-end"
	done
}

stop_failures()
{
	local injector injected=0

	fail_allocations 0
	for injector in "${INJECTORS[@]}"; do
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
	abuse $((MINUTES * 40)) $((MINUTES ? MINUTES * 5 : 2)) \
		load_and_check load_and_linger
	nothing_leaked
}

test_abuse_with_failing_allocations()
{
	aim_injector "${INJECTORS[0]}"
	aim_injector "${INJECTORS[1]}" min-order=0 ignore-gfp-highmem=N
	((!MINUTES)) || spare_slab_sysfs
	: >refused
	abuse $((MINUTES * 5)) $((MINUTES ? MINUTES : 2)) \
		load_and_check_starved load_and_linger_starved
	note "$(wc -l <refused) brief loads were refused"
	stop_failures
	unload_module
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
