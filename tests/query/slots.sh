# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# "perfaudit slots" on a PMU with 7 counters.
# kernels: 6.12-arm64

# hog CPU COUNT
hog()
{
	factory_keep events kind=cycles target=cpu "cpu=$1" "count=$2" bits=pinned comm=hog
}

# reasons REGEX: some event has a reason, and all reasons are like this.
reasons()
{
	local all

	expect 0 perfaudit slots --json
	all=$(gojq -r '.reasons[] | "\(.reason): \(.text)"' <<<"$stdout")
	assert_match "$all" "$1"
	assert_eq "$(grep -Ev "$1" <<<"$all")" '' 'other reasons'
}

readonly LOCKED='^pinned: all 7 counters on CPU [01] are taken by 7 pinned events, '\
'such as event [0-9]+ of hog\[[0-9]+\]$'

test_it_says_which_event_is_on_which_counter()
{
	local ids

	factory_keep events kind=cycles target=cpu cpu=1 count=2
	read -ra ids <<<"$f_ids"
	expect 0 perfaudit slots
	assert_match "$stdout" '^armv8_pmuv3 has 7 counters on each of its CPUs \(0-1\)'
	assert_match "$stdout" "^armv8_pmuv3 +1 +7 +2 +0 +0:${ids[1]} 31:${ids[0]}\$"
	factory_release
}

test_events_that_are_locked_out_do_not_take_turns()
{
	factory_keep counting kind=cycles target=cpu cpu=0 count=2
	hog 0 7
	reasons "$LOCKED"
	factory_release
}

test_each_cpu_is_counted_apart()
{
	hog 0 7
	hog 1 6
	factory_keep counting kind=cycles bits=pinned count=2 pin=0 comm=victim
	reasons "$LOCKED"
	factory_release
}

test_a_profiler_and_a_cgroup_get_no_counter()
{
	hog 0 7
	hog 1 7
	factory_keep counting kind=cycles period=100000 each_cpu=1 comm=profiler
	expect 0 perfaudit
	assert_match "$stdout" 'not counting'
	mkdir /sys/fs/cgroup/slots
	defer wait_until rmdir /sys/fs/cgroup/slots
	factory_keep events kind=cycles target=/sys/fs/cgroup/slots cpu=1
	reasons "$LOCKED"
	assert_eq "$(gojq '.starved | length' <<<"$stdout")" 3
	factory_release
}

test_perf_record_gets_no_sample() # slow
{
	hog 0 7
	hog 1 7
	mkfifo running resume
	perf record -e cycles -o /dev/null -- sh -c "$PAUSE" &
	read -r _ <running
	reasons "$LOCKED"
	expect 0 perfaudit who --pid $!
	assert_match "$stdout" 'not counting'
	echo >resume
	wait $!
	factory_release
}

crowd_the_counters()
{
	factory_keep events kind=pmu path=armv8_pmuv3 config=0 config1=1 target=cpu cpu=0 count=4
	factory_keep events kind=cycles target=cpu cpu=1 bits=exclusive
	factory_finish counting kind=cycles count=9
}

test_chained_and_exclusive_events_lose_no_counter()
{
	run_around crowd_the_counters
	assert_no_finding
	factory_release
}
