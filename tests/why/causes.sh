# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Why a call was refused, and why samples are missing.
# kernels: 6.12
# kernels-full: 5.10 7.3

readonly SYSCTL=/proc/sys/kernel/perf_event_
readonly UNPRIVILEGED='uid=1000 unprivileged=1'

test_permission()
{
	assert_refusal "bad-open on=-1 cpu=0 $UNPRIVILEGED" EACCES paranoid 'is 2, .* needs 0'
	assert_refusal "bad-open on=1 $UNPRIVILEGED" EACCES ptrace 'process 1,'
	assert_refusal "bad-open on=self sample=2048 branches=8 $UNPRIVILEGED" EACCES paranoid 'a branch stack'
	set_file ${SYSCTL}paranoid 3
	assert_refusal "bad-open kind=task-clock $UNPRIVILEGED" EACCES paranoid \
		'is 3, .* needs 2 .*CAP_PERFMON would not help'
}

test_a_seccomp_filter_is_inferred()
{
	factory_start filtered
	assert_says 'inferred: .* seccomp filter.* no sysctl would help' why --pid "$f_pid"
	factory_start events
	assert_says '^No refused mapping' why --pid "$f_pid"
}

test_attributes_and_targets()
{
	set_file ${SYSCTL}max_sample_rate 9000
	assert_refusal 'bad-open kind=clock bits=freq period=10000' EINVAL sample-rate \
		'10000 Hz.* is 9000.* by itself'
	assert_refusal 'bad-open flags=256' EINVAL flags 0x100
	assert_refusal 'bad-open cpu=999' EINVAL cpu 'no CPU 999'
	assert_refusal 'bad-open cpu=1 lead=0' EINVAL group "is 1, and its leader's is 0"
	assert_refusal 'bad-open on=4000000' ESRCH no-task 4000000
	assert_refusal 'bad-open type=4242' ENOENT no-pmu 4242
	assert_refusal 'bad-open sample=32 depth=999' EOVERFLOW stack-depth '999.* 127'
}

test_rarer_refusals() # slow
{
	assert_refusal "bad-open kind=dummy bits=namespaces $UNPRIVILEGED" EACCES capability 'attr.namespaces'
	assert_refusal 'bad-open sample=8192 stack=12' EINVAL user-stack 'is 12, .*ask for 8'
	assert_refusal 'bad-open period=-1' EINVAL period '2\^63'
	assert_refusal 'bad-open on=-1 cpu=-1' EINVAL target 'needs a CPU'
	assert_refusal 'bad-open fd=0' EBADF group 'group_fd 0 is no perf event'
	assert_refusal 'bad-open on=99 cpu=0 flags=4' EBADF cgroup 'descriptor 99'
	assert_refusal 'bad-open cpu=0 lead=0 bits=pinned' EINVAL group 'only a leader'
	assert_refusal 'bad-open cpu=0 lead=0 bits=inherit' EINVAL group 'only one has inherit'
	assert_refusal 'bad-open size=7' E2BIG attr-size 'attr.size'
	assert_refusal 'bad-open config=99' ENOENT no-event 'PMU software'
	assert_refusal 'bad-open type=0' ENOENT no-pmu 'no PMU for hardware'
	factory_start events kind=breakpoint count=4 target=cpu cpu=0
	assert_refusal 'bad-open kind=breakpoint on=-1 cpu=0' ENOSPC slots 'perfaudit slots'
	factory_start events kind=sole target=cpu cpu=0
	assert_refusal 'bad-open kind=sole on=-1 cpu=0' EBUSY exclusive fixture_sole
}

test_a_driver_that_refuses_is_named()
{
	assert_refusal 'bad-open kind=aux config=0xbad config1=5 config2=6 lead=-1 bits=pinned' \
		EINVAL driver 'PMU fixture_aux refused it in event_init.*config1 0x5, config2 0x6'
	load_mimics
	assert_refusal "bad-open kind=pmu path=mimic_branch on=self $UNPRIVILEGED" EACCES driver mimic_branch
	assert_refusal 'bad-aux kind=pmu path=mimic_trace' ENOMEM driver \
		'PMU mimic_trace refused an AUX area of 32 pages.*pmu-refused'
	assert_refusal 'bad-group kind=pmu path=mimic_core last=mimic_pebs' EINVAL group-pmus \
		'goes to PMU mimic_pebs, .* 1 event on PMU mimic_core'
	wait_until unload_mimics
	assert_says 'goes to PMU mimic_pebs' why --pid "$f_pid"
}

test_the_habits_of_real_drivers() # slow
{
	load_mimics
	assert_refusal 'bad-group kind=cycles count=4' EINVAL driver \
		'PMU mimic_core refused .* 5 events on that PMU'
	assert_refusal 'bad-open kind=cycles config=1' ENOENT no-event 'PMU mimic_core has no such event"'
	assert_refusal 'bad-open kind=pmu path=mimic_big cpu=0' ENOENT no-event 'not count on CPU 0'
	assert_refusal 'bad-open kind=pmu path=mimic_gpu' EINVAL target 'PMU mimic_gpu counts whole CPUs'
	assert_refusal 'bad-open kind=pair on=-1 cpu=0 period=9' EOPNOTSUPP sampling fixture_pair
	assert_refusal 'bad-open kind=pmu path=mimic_core clock=0' EINVAL clock 'NMI'
	assert_refusal 'bad-open lead=-1 clock=1' EINVAL group 'different clocks'
	assert_refusal 'bad-open lead=-1 on=1' EINVAL group 'different targets'
	factory_start events kind=pmu path=mimic_trace
	assert_refusal 'bad-open kind=pmu path=mimic_branch' EBUSY driver mimic_branch
	factory_start events kind=sole target=cpu cpu=0
	assert_refusal 'bad-open kind=sole' EBUSY exclusive 'fixture_sole.*"stage": *"alloc"'
}

test_a_ring_that_was_refused_before_perf()
{
	factory_start cramped-ring spare=1024
	assert_eq "$f_errno" 12 errno
	assert_says 'No refused mapping is on record.* spare (9|10)[0-9][0-9] pages .* RLIMIT_AS' \
		why --pid "$f_pid"
}

test_descriptors()
{
	assert_refusal out-of-descriptors EMFILE descriptors \
		"is 1024, and 10[0-9]+ of .*13 events x 40 threads x 2 CPUs make 1040"
}

test_mappings()
{
	assert_refusal 'bad-map pages=4' EINVAL size 'maps 4 pages.*map 3 pages'
	assert_refusal 'bad-map private=1' EINVAL private MAP_SHARED
	assert_refusal 'bad-map first=9' EINVAL size 'ring has 9'
	assert_refusal 'bad-map first=9 offset=9 pages=4' EINVAL aux 'control page says 0'
	assert_refusal 'bad-map bits=inherit' EINVAL inherit 'each CPU'
	! grep -qw perf_mmap_may_split /proc/kallsyms ||
		assert_refusal 'bad-map first=9 over=1' EINVAL split '9 pages after page 3'
}

test_a_ring_that_another_limit_refuses_does_not_fit()
{
	factory_start idle
	assert_says 'No limit applies' why --pid "$f_pid" --pages 16384
	prlimit --pid "$f_pid" --as=$((32 << 20))
	expect 1 perfaudit why --pid "$f_pid" --pages 16384
	assert_match "$stdout" 'ENOMEM would refuse it: RLIMIT_AS'
}

test_dropped_records()
{
	factory_start unread-ring count=100
	expect 0 perfaudit who --pid "$f_pid"
	refute_match "$stdout" Note:
	factory_start unread-ring count=1000
	assert_says "$f_dropped records dropped: a ring of 4 KiB is full.* behind" who --pid "$f_pid"
	assert_says "perfaudit_dropped_records $f_dropped " metrics
}

test_records_that_bpf_wrote()
{
	factory_start bpf-output count=5000 pages=8
	assert_says '3635 records dropped: a ring of 32 KiB is full.* behind' who --pid "$f_pid"
}

test_show_gives_advice_only_where_something_is_unexplained()
{
	local id

	mkfifo running resume
	perf record -B -N --no-bpf-event -e cpu-clock -F 10 -- sh -c "$PAUSE" &>output &
	read -r _ <running
	wait_until grep -q '"pollers":1' "$DEBUGFS/snapshot"
	id=$(gojq 'select(.record == "event" and .pollers == 1) | .id' "$DEBUGFS/snapshot" | head -1)
	expect 0 perfaudit show "$id"
	refute_match "$stdout" socket
	echo >resume
	wait $!
	factory_start held-by-socket
	assert_says 'look for a descriptor in a socket' show "$f_ids"
}

test_throttling()
{
	factory_start events kind=clock period=1000000
	assert_says 'perfaudit_throttled_events 0 ' metrics
	set_file ${SYSCTL}max_sample_rate 500
	assert_says 'throttled by kernel.perf_event_max_sample_rate, which is 500 Hz against 1000' overview
}

test_a_cpu_went_offline()
{
	factory_start suspended
	assert_says 'went offline, so they must be reopened' who --pid "$f_pid"
}

is_exiting()
{
	perfaudit who --pid "$f_pid" >answer && grep -q exiting answer
}

test_an_exit_closes_probes_one_by_one()
{
	factory_start events kind=uprobe count=150
	kill -KILL "$f_pid"
	wait_until is_exiting
	assert_match "$(tr -s '\n ' ' ' <answer)" 'one by one; [0-9]+ left'
	refute_match "$(<answer)" socket
	wait "$f_pid" || :
}

test_why_an_event_gets_no_counter()
{
	local pair='kind=pair target=cpu cpu=0' first

	# shellcheck disable=SC2086 # lists
	{
		factory_start events $pair bits=pinned comm=hog
		first=$f_pid
		factory_start events $pair count=2 group=1
		assert_says 'group of 2 is larger than the counters that are free beside 1 pinned .* hog' slots
		factory_stop
		factory_start events $pair count=2 bits=pinned
		assert_says 'taken by 2 pinned events' slots
		factory_stop
		factory_stop "$first"
		factory_start events $pair bits=pinned,exclusive comm=hog
		first=$f_pid
		factory_start events $pair
		assert_says 'event [0-9]+ of hog[][0-9]+ is exclusive' slots
		factory_stop
		factory_stop "$first"
		factory_start events $pair count=3
		assert_says 'takes turns with 2 events' slots
	}
}
