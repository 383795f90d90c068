# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# The kernel's own PMU drivers are clean at work, and a leak on them is found.
# kernels: 6.12-arm64
# kernels-full: 6.12-powerpc64le

# More than any of these PMUs has counters.
readonly TOO_MANY=20
readonly CYCLES='"kind":"cycles"'
# shellcheck disable=SC2016 # the inner shell expands it
readonly WORK='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done; /bin/true'

# With two kinds of core, a task's generic event counts on only one.
setup()
{
	[[ $KERNEL != *-big-little ]] || taskset -pc 1 $BASHPID >/dev/null
}

test_perf_stat()
{
	clean_throughout perf stat -x, -o counts -e cycles,task-clock -- \
		sh -c "$WORK; $HOLD"
	assert_match "$events" "$CYCLES"
	assert_match "$(<counts)" '^[1-9][0-9]*,,cycles'
}

test_perf_record()
{
	clean_throughout perf record -B -N --no-bpf-event -g -e cycles -c 5000000 \
		-o perf.data -- sh -c "$WORK; $HOLD"
	assert_match "$events" "$CYCLES.*\"buffer\""
	# QEMU's POWER9 hardly ever interrupts at an overflow.
	[[ $HOSTTYPE != powerpc64* ]] || return 0
	expect 0 perf script -i perf.data -F event
	assert_match "$stdout" cycles
}

test_perf_on_all_cpus_repeatedly() # slow
{
	clean_repeatedly perf stat -a -e '{cycles,cycles}' -- /bin/true
	clean_repeatedly perf record -B -N --no-bpf-event -a -e cycles -c 5000000 \
		-o perf.data -- /bin/true
}

test_multiplexing()
{
	clean_throughout perfaudit-factory events kind=cycles count=$TOO_MANY target=cpu
	assert_eq "$(count_held "$CYCLES")" $TOO_MANY events
	assert_match "$events" "$CYCLES.*\"state\":\"inactive\".*\"running_ns\""
}

test_more_pinned_events_than_counters()
{
	clean_throughout perfaudit-factory events kind=cycles count=$TOO_MANY target=cpu \
		bits=pinned
	assert_match "$events" "$CYCLES.*\"state\":\"active\""
	assert_match "$events" "$CYCLES.*\"state\":\"error\""
}

test_groups()
{
	clean_throughout perfaudit-factory events kind=cycles count=3 group=1 \
		bits=inherit threads=2 children=1
	assert_eq "$(count_held "$CYCLES.*\"leader\"")" 8 'members and their copies'
	expect 0 perfaudit run --ignore-status -- \
		perfaudit-factory events kind=cycles count=$TOO_MANY group=1
	assert_match "$stderr" 'perf_event_open: Invalid argument'
}

test_cgroups()
{
	local cgroup=/sys/fs/cgroup/counted

	mkdir $cgroup
	defer rmdir $cgroup
	clean_throughout sh -c "echo \$\$ >$cgroup/cgroup.procs &&
		exec perfaudit-factory events kind=cycles count=2 target=$cgroup cpu=0 pin=0"
	assert_eq "$(count_held "$CYCLES.*\"running_ns\".*\"cgroup\":\"/counted\"")" 2 \
		'events that ran'
}

test_hotplug()
{
	[[ -e /sys/devices/system/cpu/cpu1/online ]] || skip 'its CPUs cannot go offline'
	defer write_file /sys/devices/system/cpu/cpu1/online 1
	clean_throughout perfaudit-factory cpu-offline kind=cycles
	assert_match "$events" "$CYCLES.*\"detached\""
}

test_a_virtual_machine()
{
	[[ -e /dev/kvm && $HOSTTYPE == aarch64 ]] || skip 'no KVM with a virtual PMU'
	clean_throughout perfaudit-factory vm vcpus=2 counters=3
	assert_eq "$(count_held '"handler":"kvm_pmu_perf_overflow')" 6 "KVM's counters"
	clean_repeatedly perfaudit-factory vm reprogram=1 every=5
}

test_an_inherited_group_with_many_short_threads()
{
	clean_throughout perfaudit-factory siblings kind=cycles threads=100
	assert_eq "$(count_held "$CYCLES")" 2 'events that outlive the threads'
	clean_repeatedly perfaudit-factory siblings kind=cycles threads=20
}

# Closing the group frees the copies after all, so the kernel is whole again.
test_copies_that_outlive_their_threads_are_found()
{
	local skip=/sys/module/perfaudit_fixture/parameters/skip

	[[ $HOSTTYPE == aarch64 ]] || skip 'the fixture cannot skip a call here'
	defer write_file $skip 0
	# The compiler may have given its name a suffix.
	echo "200 $(grep -om1 ' perf_event_exit_event\b.*' /proc/kallsyms)" >$skip
	run_around factory_keep siblings kind=cycles threads=100
	assert_eq "$(<$skip)" 0 'calls left to skip'
	assert_findings 'leaked-event/task-exited 200'
	assert_eq "$(report '.findings[0] | "\(.name) \(.root) \(.holds.tasks)"')" \
		"cycles ${f_ids% *} 100" 'kind, root and pinned tasks'
	factory_release
	assert_clean
}

# With that bit set, the kernel's own helper negates a probed function's result.
test_a_call_after_an_arithmetic_overflow() # slow
{
	[[ $HOSTTYPE == powerpc64* ]] || skip 'no summary overflow bit'
	clean_throughout perfaudit-factory after-overflow kind=cycles
	assert_eq "$(count_held "$CYCLES.*\"buffer\"")" 1 'mapped events'
}
