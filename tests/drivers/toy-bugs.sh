# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# The other bugs of toy_pmu. What they leak stays, so this has its own boot.
# kernels: 6.12
# vm: --cpus 2
# modules: perfaudit

# A shared helper outlives its maker, and the third event waits for a counter.
hold_healthy_states()
{
	factory_keep toy-events uses=module,helper,shared target=cpu cpu=0 count=4 close=1
	factory_next
	factory_keep toy-trace cpu=1 pin=1
}

test_a_correct_driver_is_clean_while_in_use()
{
	load_toy
	run_around hold_healthy_states
	assert_all_judged
	factory_release
}

test_a_counter_outlives_its_module() # slow
{
	run_around eval 'load_toy exit_keeps_helper; rmmod toy_pmu; load_toy'
	assert_toy_findings 'leaked-helper/module-unloaded 1'
	echo 0 >"$TOY"/exit_keeps_helper
	run_around rmmod toy_pmu
	assert_no_finding
}

test_a_leaked_helper_is_found_beside_live_events() # slow
{
	load_toy destroy_keeps_helper
	run_around factory_keep toy-events uses=helper target=cpu cpu=0 rounds=2
	assert_toy_findings 'leaked-helper/event-freed 2'
	factory_release
}

test_the_last_user_keeps_a_shared_helper() # slow
{
	load_toy destroy_keeps_shared
	run_factory -- toy-events uses=shared count=3
	assert_toy_findings 'leaked-helper/event-freed 1'
}

test_a_failing_event_init_keeps_the_module() # slow
{
	load_toy error_keeps_module
	run_factory -- toy-tour
	assert_toy_findings 'module-refcount 1'
	assert_match "$(<report.json)" 'the error paths of toy_event_init'
}

test_destroy_puts_the_module_twice() # slow
{
	load_toy destroy_puts_twice
	run_factory -- toy-events uses=module
	assert_toy_findings 'module-refcount -1'
}

test_a_pmu_without_an_owner() # slow
{
	load_toy no_owner
	run_around factory_keep toy-events uses=module count=2
	assert_all_judged
	factory_release
	run_around factory_keep toy-events count=2
	assert_toy_findings 'module-refcount/no-owner -2'
	factory_release
	echo 1 >"$TOY"/destroy_keeps_module
	run_factory -- toy-events uses=module count=2
	assert_toy_findings 'module-refcount 2'
}

leave_handle_open()
{
	factory_keep toy-trace
	factory_next
}

test_stop_leaves_the_aux_handle_open()
{
	load_toy stop_keeps_handle
	run_around leave_handle_open
	# The kernel warns if the area is unmapped under the handle.
	echo 0 >"$TOY"/stop_keeps_handle
	factory_release
	assert_toy_findings 'open-aux-handle 1'
	assert_match "$(<report.json)" "the driver's stop"
}

test_a_task_loses_a_slot_when_it_sleeps() # slow
{
	load_toy del_keeps_slot
	run_around factory_keep toy-events pin=0 spin=20
	assert_eq "$(report '.findings[].class')" starved-event
	factory_release
}

test_an_older_loss_leaves_a_note() # slow
{
	load_toy del_keeps_slot
	factory_finish toy-events pin=0 rounds=2 count=0
	run_around factory_keep toy-events pin=0 spin=20
	assert_no_finding
	assert_eq "$(report '.notes[].name')" not_counting
	factory_release
}

test_a_failing_add_keeps_its_slot() # slow
{
	load_toy add_keeps_slot
	run_around eval 'factory_finish toy-events pin=0 rounds=1 count=0
		factory_finish toy-events pin=0 uses=trace rounds=1 count=0'
	assert_toy_findings 'starved-event 1'
}

test_events_that_rightly_never_run_are_no_finding() # slow
{
	load_toy
	factory_finish toy-events target=cpu cpu=0 rounds=1 count=0
	# A group that is too large; no AUX area; a task that stays off its CPU.
	for options in 'target=cpu cpu=0 count=3 group=1 bits=disabled' \
		       'target=cpu cpu=0 uses=trace' 'pin=0 cpu=1'; do
		# shellcheck disable=SC2086 # a list
		run_around factory_keep toy-events spin=20 $options
		assert_all_judged
		run_around factory_release
		assert_all_judged
	done
}

unplug_under_events()
{
	factory_keep toy-events child=1 count=2
	factory_keep toy-events target=cpu cpu=0 bits=disabled
	echo 0 >"$TOY"/plugged
}

test_a_pmu_is_unregistered_under_its_events()
{
	load_toy
	run_around unplug_under_events
	echo 1 >"$TOY"/plugged
	factory_release
	if [[ $(report 'any(.notes[]; .name == "revoked")') == true ]]; then
		assert_no_finding
	else
		assert_toy_findings 'unregistered-pmu 3'
	fi
}

# leaves BUG PILE...
leaves()
{
	load_toy "$1"
	run_factory --repeat 3 -- toy-tour
	assert_toy_leaves "${@:2}"
}

test_no_destroy() # slow
{
	load_toy no_destroy
	run_factory --repeat 3 -- toy-events rounds=2 count=0
	assert_toy_leaves 'kmalloc 2 toy_event_init'
}

test_a_failing_event_init_keeps_its_memory() # slow
{
	leaves error_keeps_memory 'kmalloc 1 toy_event_init'
}

test_destroy_keeps_the_opening_task() # slow
{
	leaves destroy_keeps_opener 'task 3 -'
}

test_a_failing_event_init_keeps_its_target() # slow
{
	leaves error_keeps_target 'task 1 -'
}

test_destroy_keeps_its_target() # slow
{
	leaves destroy_keeps_target 'task 1 -' 'task 1 -'
}

test_destroy_keeps_an_mm_struct() # slow
{
	leaves destroy_keeps_mm 'mm_struct 1 -'
}

test_a_failing_setup_aux_keeps_its_table() # slow
{
	leaves setup_aux_keeps_memory 'kmalloc 1 toy_setup_aux'
}

test_a_failing_setup_aux_keeps_its_pages() # slow
{
	leaves setup_aux_keeps_pages 'page 8 -'
}

test_free_aux_keeps_its_pages() # slow
{
	leaves free_aux_keeps_pages 'page 4 -'
}

test_free_aux_keeps_the_module() # slow
{
	leaves free_aux_keeps_module 'module 1 toy_setup_aux'
}

test_a_filter_check_keeps_memory() # slow
{
	leaves filter_keeps_memory 'kmalloc 2 toy_filters_validate'
}

test_the_hunt_in_the_docs()
{
	defer wait_until unload_toy
	live_examples_are_true docs/hunting.md
}
