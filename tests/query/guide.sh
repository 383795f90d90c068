# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # factories and run() set the variables
# The situations of docs/guide.md: one command explains each.
# kernels: 5.10
# kernels-full: 7.3

readonly CGROUPS=/sys/fs/cgroup BPF=/sys/fs/bpf
readonly EPERM=1 ENOMEM=12 ENOSPC=28

# ask ARGUMENT...: the one command, whose answer fits the smallest screen.
ask()
{
	local newlines

	expect 0 perfaudit "$@"
	printf '$ perfaudit %s\n%s\n' "$*" "$stdout"
	newlines=${stdout//[!$'\n']/}
	assert test "${#newlines}" -lt 24
}

# answer_has REGEX: a line of the answer matches; a blank stands for any number.
answer_has()
{
	local regex=${1// / +}

	assert_match "$stdout" "${regex//+\*/*}"
}

# fill_allowance UID: two default rings of perf record, on two CPUs.
fill_allowance()
{
	factory_start events count=2 pages=128 "uid=$1" unprivileged=1 \
		comm=profiler
}

# start_link ARGUMENT...: false before Linux 5.15.
start_link()
{
	local result=0

	factory_start held-by-bpf-link "$@" || result=$?
	((result != 4)) || skip "no BPF perf links"
	assert_eq "$result" 0 "the factory's status"
}

# A probe stays busy for a moment after its last event is closed.
define_kprobe()
{
	echo "p:$1 kernel_restart" >>"$TRACING/kprobe_events"
	defer wait_until delete_kprobe "$1"
}

delete_kprobe()
{
	echo "-:$1" 2>/dev/null >>"$TRACING/kprobe_events"
}

# limited_perf UID ULIMIT-KB OPTION...
limited_perf()
(
	ulimit -l "$2"
	as_user "$1" perf record -q -B -N --no-bpf-event -e cpu-clock:u \
		-o /dev/null "${@:3}" true
)

test_01_allowance_spent_by_another_container()
{
	local profiler victim

	mkdir "$CGROUPS/pod"
	defer wait_until rmdir "$CGROUPS/pod"
	mkfifo said
	unshare --pid --fork --kill-child perfaudit-factory events count=2 \
		pages=128 uid=1101 unprivileged=1 comm=profiler \
		<>said >ready 2>&1 &
	wait_until grep -q hold ready
	read -r profiler _ <"/proc/$!/task/$!/children" || :
	echo "$profiler" >"$CGROUPS/pod/cgroup.procs"
	factory_start refused pages=1 uid=1101 unprivileged=1 memlock=0 comm=victim
	victim=$f_pid
	assert_eq "$f_errno" "$EPERM" errno

	ask why --uid 1101
	answer_has "The last, of victim\[$victim\] \(uid 1101\)"
	answer_has "memlock 0 pages"
	answer_has "shortfall 2 pages .* lacks CAP_IPC_LOCK"
	answer_has "1101 profiler $profiler 1 2 258 1 MiB /pod$"
}

test_02_ring_too_large_for_the_limit()
{
	refute limited_perf 1102 64 -m 1024

	ask why
	answer_has "request 1025 pages \(4 MiB\)"
	answer_has "allowance 258 pages"
	answer_has "spill 767 pages"
	answer_has "shortfall 751 pages"
	answer_has "With 1 ring, the most that fits is 256 pages"
	answer_has "'ulimit -l 3068' or 'sysctl kernel.perf_event_mlock_kb=2020'"
	answer_has "With 2 rings, one per CPU.* the most that fits is 128 pages"
	answer_has "'ulimit -l 7168'"
	assert limited_perf 1102 7168 -m 1024
}

test_03_io_uring_fails_beside_a_profiler()
{
	fill_allowance 1103
	factory_start uring-refused uid=1103 unprivileged=1 memlock=128 comm=db

	ask why --pid "$f_pid"
	answer_has "^ *1103 258 258 258 0$"
	answer_has "1103 profiler [0-9]+ 2 258"
	if ((f_errno)); then
		assert_eq "$f_errno" "$ENOMEM" errno
		answer_has "This kernel shares the counter"
		answer_has "They fail now for db\[$f_pid\], whose limit is 128 pages"
	else
		answer_has "This kernel counts perf apart"
	fi
}

test_04_error_that_comes_and_goes()
{
	local profiler

	fill_allowance 1104
	profiler=$f_pid
	factory_start refused pages=128 uid=1104 unprivileged=1 memlock=0 comm=early
	factory_stop
	factory_start refused pages=8 uid=1104 unprivileged=1 memlock=0 comm=late
	factory_stop
	factory_stop "$profiler"
	factory_start refused pages=128 uid=1104 unprivileged=1 memlock=0
	assert_eq "$f_errno" 0 errno
	factory_stop

	ask why --uid 1104
	answer_has "^2 refused mappings"
	answer_has "early [0-9]+ 1104 EPERM 129 258 0 129 profiler\[$profiler\] 258$"
	answer_has "late [0-9]+ 1104 EPERM 9 258 0 9 profiler\[$profiler\] 258$"
}

test_05_descriptors_of_exited_targets()
{
	factory_start target-exited count=100 pages=1 comm=monitor

	ask overview
	answer_has "^monitor $f_pid 0 100 0 100 800 KiB 800 KiB"
	answer_has "^Note: .*100 events"
}

test_06_creeping_descriptors()
{
	factory_start creeping-agent rounds=4 comm=agent
	ask who --pid "$f_pid"
	answer_has "^ *[0-9]+ 5 0 uprobe:.* agent $f_pid$"

	expect 1 perfaudit run --track-events -- perfaudit-factory creeping-agent </dev/null
	assert_match "$stdout" '^unclosed-event: 4 of 4 events opened in open_forgetful '
}

test_07_links_on_dead_targets()
{
	local target

	factory_start idle comm=app
	target=$f_pid
	start_link kind=uprobe "path=$(command -v perfaudit-factory)" \
		"target=$target" comm=agent
	factory_stop "$target"

	ask who --pid "$f_pid"
	answer_has "uprobe:/.*perfaudit-factory:0x[0-9a-f]+ app\[$target\] \(exited\) agent $f_pid"
	answer_has "bpf_link link $f_link runs program $f_program \(factory\)"
	answer_has "bpf_fd $f_pid agent [0-9]+ yes keeps link $f_link"
}

test_08_uprobe_on_a_deleted_file()
{
	mkdir mnt
	mount -t tmpfs tmpfs mnt
	defer umount --lazy "$PWD/mnt"
	cp "$(command -v perfaudit-factory)" mnt/app
	factory_start events kind=uprobe "path=$PWD/mnt/app" comm=agent
	rm mnt/app
	refute umount mnt

	ask who --file mnt
	answer_has "^ *$f_ids 1 0 uprobe:.*/app:0x[0-9a-f]+ yes "
	answer_has "^ *$f_ids fd $f_pid agent $f_fds no$"
	factory_stop
	assert umount mnt
	mount -t tmpfs tmpfs mnt
}

test_09_creator_gone_descriptor_inherited()
{
	factory_start creator-exited

	ask show "$f_ids"
	answer_has "creator .*\[$f_creator\] \(exited\)"
	answer_has "^ *$f_ids fd $f_heir [^[:space:]]+ $f_fds no$"
}

test_09_descriptor_shared_by_many()
{
	local pid

	factory_start events children=2

	ask show "$f_ids"
	for pid in $f_pid $f_children; do
		answer_has "^ *$f_ids fd $pid [^[:space:]]+ $f_fds no$"
	done
	refute_match "$stdout" "not visible"
}

test_09_only_a_mapping_is_left()
{
	factory_start held-by-mapping pages=8 comm=mapper

	ask show "$f_ids"
	answer_has "^ *$f_ids mapping $f_pid mapper data area, 9 pages"
	refute_match "$stdout" "not visible| fd "
}

test_09_descriptor_in_a_socket()
{
	factory_start held-by-socket

	ask show "$f_ids"
	answer_has "^ *$f_ids untraced .*1 holder not visible"
	answer_has "socket's queue"
}

test_10_kprobe_busy_through_perf()
{
	define_kprobe counted
	factory_start events kind=tracepoint path=kprobes/counted comm=counter
	refute delete_kprobe counted

	ask who --probe counted
	answer_has "^ *$f_ids 1 0 kprobes:counted "
	answer_has "^ *$f_ids fd $f_pid counter $f_fds no$"
	answer_has "make counter\[$f_pid\] close"
	factory_stop
}

test_10_kprobe_busy_through_tracefs()
{
	define_kprobe traced
	set_file "$TRACING/events/kprobes/traced/enable" 1
	refute delete_kprobe traced

	ask who --probe traced
	answer_has "^No perf event matches.*set_event"
}

test_11_kprobe_busy_through_a_pinned_link()
{
	define_kprobe linked
	defer rm -f "$BPF/link"
	start_link kind=tracepoint path=kprobes/linked target=cpu \
		"pinned=$BPF/link"
	factory_stop
	refute delete_kprobe linked

	ask who --probe linked
	answer_has "kprobes:linked all tasks pinned BPF link $f_link"
	answer_has "bpf_pin keeps link $f_link at /link; a pin is no leak"
	answer_has "remove /link from the BPF file system"
}

test_12_pinned_array_that_preserves()
{
	defer rm "$BPF/array"
	factory_start held-by-bpf-array target=cpu slot=3 preserve=1 \
		"pinned=$BPF/array"
	factory_stop

	ask who --file "$BPF/array"
	answer_has "^ *$f_ids bpf_map map $f_map \(factory\) slot 3, preserved, no ring"
	answer_has "bpf_pin keeps map $f_map at /array"
}

test_12_pinned_array_that_does_not()
{
	defer rm "$BPF/array"
	factory_start held-by-bpf-array target=cpu slot=3 "pinned=$BPF/array"
	ask who --file "$BPF/array"
	answer_has "map $f_map \(factory\) slot 3, no ring"
	factory_stop

	ask who --file "$BPF/array"
	answer_has "^No perf event matches"
}

test_13_no_breakpoint_slot_left()
{
	local debugger thread watcher

	factory_start held-by-ptrace count=2 comm=gdb
	debugger=$f_pid thread=$f_child
	factory_start events kind=breakpoint count=2 "target=$thread" comm=watcher
	watcher=$f_pid
	factory_start open-refused kind=breakpoint "target=$thread"
	assert_eq "$f_errno" "$ENOSPC" errno

	ask slots --pid "$thread"
	answer_has "4 slots per CPU"
	answer_has "^gdb\[$thread\] 0 2 2 ptrace: gdb $debugger$"
	answer_has "^gdb\[$thread\] 0 2 0 watcher $watcher$"
}

test_14_counter_taken_by_nobody()
{
	echo 1 >/sys/module/perfaudit_fixture/parameters/counters
	defer sh -c 'echo 0 >/sys/module/perfaudit_fixture/parameters/counters'
	factory_start events kind=pair target=cpu cpu=1 count=2 comm=kworker/1:9

	ask slots
	answer_has "^fixture_pair 1 2 0 2 0 0 kworker/1:9 $f_pid$"
	answer_has " 0 1 0 1 0 0 kernel: fixture_create_counter.* \[perfaudit_fixture\]"
}

test_15_pinned_events_that_never_count()
{
	local ids

	factory_start events kind=pair target=cpu count=4 bits=pinned comm=stat
	read -ra ids <<<"$f_ids"

	ask slots --pmu fixture_pair
	answer_has "^fixture_pair 0 4 0 2 4 2 stat $f_pid$"
	answer_has "^ *${ids[2]} .* error 1 [0-9]+ ms 0 ms stat $f_pid$"
	answer_has "^ *${ids[3]} .* error 1 [0-9]+ ms 0 ms stat $f_pid$"
	refute_match "$stdout" "^ *(${ids[0]}|${ids[1]}) +fixture_pair"
}

test_16_threads_copy_many_events()
{
	local threads=${FULL:+1000}

	: "${threads:=10}"
	factory_start events count=96 bits=inherit,disabled "threads=$threads" \
		comm=server

	ask overview
	answer_has "^server $f_pid 0 96 $((96 * threads)) 0 0 B 0 B [0-9.]+ MiB"
	answer_has "^Note: .*new thread .*server\[$f_pid\] copies 96 events \(1[0-9]{2} KiB\)"
}

test_17_events_on_a_removed_cgroup()
{
	local first

	mkdir "$CGROUPS/job"
	factory_start events "target=$CGROUPS/job" cpu=0 comm=exporter
	first=$f_pid
	factory_start events "target=$CGROUPS/job" cpu=1 comm=exporter
	remove_cgroup "$CGROUPS/job"

	ask who --cgroup "$CGROUPS/job"
	answer_has "^2 events"
	answer_has "cgroup /job \(removed\) exporter $first$"
	answer_has "^ *$f_ids fd $f_pid exporter $f_fds no$"
}

test_18_module_in_use()
{
	local counter

	factory_start events kind=tracepoint comm=tracer \
		path=perfaudit_fixture/fixture_tick
	counter=$f_pid
	refute rmmod perfaudit_fixture
	factory_start events comm=bystander
	factory_start events kind=pair target=cpu comm=stat

	ask who --module perfaudit_fixture
	answer_has "^2 events"
	answer_has "perfaudit_fixture:fixture_tick .* tracer $counter$"
	answer_has "fixture_pair/0x0 all tasks stat $f_pid$"
}
