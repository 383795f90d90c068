# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # inner shells expand; run() sets stdout
# run --track-events and watch name the code whose events are not closed.
# kernels: 6.12
# kernels-full: 6.1-rt 7.3
# prepare: tests/openers/build

readonly TRACK=(perfaudit run --track-events)

# Each process has its code elsewhere, as on a user's machine.
setup()
{
	set_file /proc/sys/kernel/randomize_va_space 2
}

test_a_leak_is_named_beside_an_older_one_and_a_strangers()
{
	"$OPENERS/exporter" 400 200 &
	expect 1 "${TRACK[@]}" --json -- "$OPENERS/exporter" 10
	report_has '(.findings | length) == 1 and (.findings[0] |
		.class == "unclosed-event" and .cause == "exited" and
		.comm == "exporter" and .count == 20 and (.ids | length) == 20 and
		.unclosed.opened == 20 and .unclosed.descriptors == 20 and
		[.unclosed.frames[].function] == ["open_counter", "scrape", "main"] and
		(.unclosed.frames[1] | "\(.file):\(.line)") ==
			"/src/'"$(line_of exporter.c PAGE_FAULTS)"'") and
		any(.notes[]; .text | test("opened 41 events, and held 20"))'
}

test_each_way_to_hold_an_event_or_to_end()
{
	expect 1 "${TRACK[@]}" --json -- bash -c \
		'for how in holders threads killed exec passed tidy; do "$0" $how; done' \
		"$OPENERS/subject"
	report_has '[.findings[] | [.unclosed.frames[1].function, .comm, .cause, .count,
			(.unclosed | .descriptors, .rings, .links, .map_slots)]] | sort == [
		["forget_in_thread", "subject", "exited", 8, 8, 0, 0, 0],
		["forget_link", "subject", "exited", 1, 0, 0, 1, 0],
		["forget_map", "subject", "exited", 1, 0, 0, 0, 1],
		["forget_ring", "subject", "exited", 1, 0, 1, 0, 0],
		["keeps_over_exec", "true", "exited", 1, 1, 0, 0, 0],
		["killed", "subject", "killed", 1, 1, 0, 0, 0],
		["passed", "subject", "exited", 1, 1, 0, 0, 0]]'
}

test_programs_that_close_their_events_are_clean()
{
	expect 0 "${TRACK[@]}" -- bash -c '"$0" tidy && "$0" churn 500' \
		"$OPENERS/subject"
	assert_match "$stdout" 'opened 502 events, and held none'
}

test_a_suppression_names_any_frame()
{
	echo 'unclosed-event name=scrape comm=exporter' >known
	expect 1 "${TRACK[@]}" --ktap -S known -- bash -c '"$0" 1; "$0-static" 2' \
		"$OPENERS/exporter"
	assert_match "$stdout" '^# unclosed-event: 4 of 6 events opened in (open_counter|main) '
	assert_match "$stdout" '^# findings: 1 new \(1 suppressed\)'
	assert_match "$stdout" '^not ok 2 perfaudit$'
}

test_cplusplus_is_demangled()
{
	names_the_leak leak.cc cc 'stats::Counter<1>::start' main
}

test_cplusplus_from_clang_or_static() # slow
{
	names_the_leak leak.cc cc-clang 'stats::Counter<1>::start' main
	names_the_leak leak.cc cc-static 'stats::Counter<1>::start' main
}

test_a_stripped_program_gives_offsets() # slow
{
	expect 1 "${TRACK[@]}" -- "$OPENERS/exporter-stripped" 3
	assert_match "$stdout" 'opened in +exporter-stripped\+0x[0-9a-f]+$'
}

# Its file, its mounts and its pids are all gone before anybody can look.
test_a_program_in_a_container_has_names()
{
	mkdir root
	expect 1 "${TRACK[@]}" -- unshare --mount --pid --fork sh -c \
		'mount -t tmpfs none root && cp "$0" root/app && exec chroot root /app 1' \
		"$OPENERS/exporter-static"
	assert_match "$stdout" " scrape at /src/$(line_of exporter.c PAGE_FAULTS)( |$)"
}

test_it_works_inside_a_pid_namespace_and_beside_ptrace() # slow
{
	expect 1 unshare --pid --fork --mount-proc "${TRACK[@]}" --blame \
		--repeat 2 --json -- "$OPENERS/exporter" 1
	report_has '[.findings[] | .class, .count, .unclosed.processes] ==
		["unclosed-event", 6, 3] and .findings[0].pid < 20'
}

test_watch_names_the_opener_whose_events_grow()
{
	"$OPENERS/exporter" 100000 200 &
	expect 1 perfaudit watch --json --count 12 --warmup 0 --interval 0.3 \
		--max events=+2 --pid $!
	report_has '[.openers[].frames[1].function] == ["scrape"] and
		.openers[0].open > 2'
}

test_watch_takes_the_pids_of_its_namespace() # slow
{
	expect 1 unshare --pid --fork --mount-proc bash -c '"$0" 100000 200 &
		perfaudit watch --json -c 12 -w 0 -i 0.3 --max events=+2 --pid $!' \
		"$OPENERS/exporter"
	report_has '.process.pid == 2 and .openers[0].frames[1].function == "scrape"'
	expect 2 unshare --pid --fork perfaudit watch --pid 1
	assert_match "$stderr" 'another pid namespace'
}

# Each counter's creator is gone before the next sample.
test_watch_counts_the_kernel_counters_that_children_leak() # slow
{
	load_toy destroy_keeps_helper
	expect 1 perfaudit watch --json --warmup 0 --max events=+10 -- bash -c \
		'for i in {1..40}; do perfaudit-factory toy-events uses=helper target=cpu cpu=0 </dev/null; sleep 0.1; done'
	report_has '.parts.events.peak > 30'
}
