# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A loss gives "inconclusive" with its reason, and then a right verdict again.
# kernels: 6.12
# kernels-full: 5.10 7.3

assert_inconclusive()
{
	expect 3 perfaudit check
	assert_match "$stdout" "^inconclusive: $1"
}

# The capture that does it is itself incomplete. The worker may have come first.
repair()
{
	: <"$DEBUGFS/status"
}

test_births_and_deaths_with_kprobes_off()
{
	local doomed

	factory_start events count=4 pages=128 bits=mmap,inherit cpu=0 threads=2
	doomed=$f_pid
	set_file "$KPROBES" 0
	factory_stop "$doomed"
	factory_start events count=3 kind=aux pages=1 aux=256 bits=comm
	assert_inconclusive probes_off
	echo 1 >"$KPROBES"
	repair
	assert_clean
	factory_stop
	assert_clean
}

test_kprobes_off_and_on_again_during_a_run()
{
	defer sh -c "echo 1 >$KPROBES"
	expect 3 perfaudit run -- sh -c "echo 0 >$KPROBES
		perfaudit-factory events pages=8 </dev/null
		echo 1 >$KPROBES
		cat $DEBUGFS/snapshot >/dev/null"
	assert_match "$stdout" '^inconclusive: probes_off'
	assert_clean
}

# The debugger holds the check after its first pass, in the pause before the next.
test_a_reload_between_two_passes()
{
	factory_start miscount
	defer unload_module
	run gdb -batch -nx -readnever -return-child-result -ex 'catch syscall clock_nanosleep' \
		-ex 'run check --json >report.json' -ex delete \
		-ex 'shell rmmod perfaudit && modprobe perfaudit' -ex continue perfaudit
	assert_inconclusive_for reloaded
	factory_stop
	assert_clean
}

# Linux 5.10 counts the page fault in the hook as a miss.
test_a_bad_address_is_no_loss()
{
	expect 0 perfaudit run -- perfaudit-factory bad-address </dev/null
	assert_match "$stdout" '^errno=14$'
}

test_a_full_table()
{
	reload_module max_objects=256
	factory_start events count=400 pages=1 bits=mmap
	assert_inconclusive table_full
	assert_inconclusive table_full
	factory_stop
	repair
	assert_clean

	factory_start miscount
	run perfaudit check
	factory_stop
	assert_match "$stdout" '^event-refcount: '
}

test_too_few_sleepers_are_told_with_a_value_that_holds()
{
	local enough

	reload_module sleepers=8
	run_factory -- crowd call=open threads=40
	assert_inconclusive_for probes_missed
	enough=$(sed -En 's/.*sleepers is 8, and ([0-9]+) would.*/\1/p' report.json)
	assert test "$enough" -gt 8
	reload_module "sleepers=$enough"
	run_factory -- crowd call=open threads=40
	assert_no_finding
}

test_too_many_tasks_in_a_call_that_only_the_trace_hooks()
{
	reload_module sleepers=64
	run_factory --repeat 3 -- crowd threads=70
	assert_inconclusive_for trace_missed
	assert_clean
}
