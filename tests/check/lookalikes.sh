# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# What debuggers, io_uring and drivers do to perf's counts on real machines is
# clean, and a fault of the same shape is still found.
# kernels:
# kernels-full: 6.12 5.10 7.3

readonly PINS_MODULE=(kind=aux config=2)

clean_as_seen_and_as_found()
{
	assert_clean
	reload_module
	assert_clean
}

# debugger KEPT SLOTS ARMED
debugger()
{
	defer write_file "$FIXTURE"/parameters/debugger '0 0 0'
	write_file "$FIXTURE"/parameters/debugger "$*"
}

module_refs_are()
{
	assert_eq "$(<"$FIXTURE"/refcnt)" "$1" "the driver's references"
}

test_a_debuggers_breakpoints_are_clean()
{
	debugger 4 0 0
	# They leave every slot to others.
	factory_keep events kind=breakpoint target=cpu count=4
	assert_clean
	factory_release
	clean_as_seen_and_as_found
	# Two are set, and then the kernel resumes.
	debugger 4 2 0
	assert_clean
	debugger 4 2 2
	clean_as_seen_and_as_found
}

test_a_slot_leaked_beside_a_debugger_is_found()
{
	debugger 1 2 1
	check_machine
	[[ $(report 'any(.not_covered[]; .name == "breakpoint_slots")') == false ]] ||
		skip 'this kernel does not show its slots'
	assert_findings "breakpoint-slots/cpu_pinned $(nproc)"
	# Set or not, one breakpoint cannot explain two slots.
	debugger 1 2 0
	check_machine
	assert_eq "$status $(report '.findings[] | "\(.class) \(.observed)"')" \
		'1 breakpoint-slots 2'
}

test_a_ring_made_during_a_slow_call_is_no_leaked_task()
{
	local call status

	for call in close open; do
		status=0
		factory_start ring-during-call call=$call || status=$?
		((status != 4)) || skip 'no io_uring that holds its task'
		assert_eq $status 0 "status of ring-during-call $call"
		clean_as_seen_and_as_found
		factory_stop
	done
}

test_a_driver_may_hold_its_module_for_each_event()
{
	local left

	factory_start one-by-one count=5 "${PINS_MODULE[@]}"
	for left in 5 4 3 2 1 0; do
		module_refs_are $((2 * left))
		assert_clean
		factory_next
	done
}

test_a_driver_may_hold_it_for_copies_and_older_events()
{
	local older

	unload_module
	factory_start one-by-one count=2 "${PINS_MODULE[@]}"
	older=$f_pid
	modprobe perfaudit
	assert_clean
	factory_start events count=2 bits=inherit threads=2 "${PINS_MODULE[@]}"
	module_refs_are 16
	assert_clean
	factory_next "$older"
	clean_as_seen_and_as_found
	factory_stop
	assert_clean
	factory_stop "$older"
	module_refs_are 0
	assert_clean
}

test_a_driver_that_never_puts_its_module_is_found()
{
	reload_module
	defer unload_module
	defer write_file "$FIXTURE"/parameters/repay 1
	factory_finish events count=5 kind=aux config=3
	module_refs_are 5
	check_machine
	assert_findings 'module-refcount 5'
	assert_eq "$(report '.findings[0].name')" perfaudit_fixture
	# Healthy events do not hide it.
	factory_keep events count=3 "${PINS_MODULE[@]}"
	check_machine
	assert_findings 'module-refcount 5'
}
