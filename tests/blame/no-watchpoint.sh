# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# The hunt for a driver's leak, where there is no watchpoint.
# kernels: 6.12-arm64

detail()
{
	report ".findings[0].details[] | select(.label == \"$1\").text"
}

# The first stack begins with these functions.
stack_is()
{
	assert_eq "$(report ".findings[0].$1 | map(.frames[:$(($# - 1))][] |
		sub(\"[+.].*\"; \"\")) | join(\" \")")" "${*:2}" "$(<report.json)"
}

test_a_module_reference_has_one_call_and_its_stack()
{
	load_toy destroy_keeps_module
	run_blamed perfaudit-factory toy-events uses=module rounds=2 count=0
	assert_call 'close 2'
	assert_eq "$(detail 'taken by')" 'perf_event_open()'
	stack_is taken_in toy_event_init perf_try_init_event
}

test_a_put_too_many_has_its_stack() # slow
{
	load_toy destroy_puts_twice
	# Or the count would reach 0, and no event could be opened again.
	factory_keep toy-events target=cpu cpu=0 count=3 bits=disabled
	run_blamed perfaudit-factory toy-events uses=module rounds=1 count=0
	echo 1 >"$TOY"/repay
	factory_release
	assert_call 'close 1'
	assert_frame put_in '^toy_destroy'
}

test_a_count_that_needs_a_watchpoint_says_so()
{
	defer reload_module
	run_blamed perfaudit-factory miscount-and-exit last=pin_count
	assert_match "$(detail 'no stack')" '^this count needs a watchpoint'
}

test_a_leaked_event_has_every_frame_of_its_birth() # slow
{
	load_toy destroy_keeps_helper
	run_blamed perfaudit-factory toy-events uses=helper rounds=1 count=0
	stack_is taken_in perf_event_alloc perf_event_create_kernel_counter toy_create_helper
}

test_the_traced_warm_up_has_the_sites_of_the_other_runs() # slow
{
	load_toy destroy_keeps_memory
	run_factory --repeat 3 --blame -- toy-events rounds=1 count=0
	# Any other task may move a watched count during a call.
	assert_eq "$(report '[.findings[].broke_at[].syscall, .notes[].name] - ["shared_count"] |
		join(" ")')" 'perf_event_open close'
}

test_repeat_is_silent_and_then_finds_memory_and_pages()
{
	load_toy
	run_factory --repeat 1 -- toy-tour
	assert_all_judged
	echo 1 >"$TOY"/error_keeps_memory
	echo 1 >"$TOY"/free_aux_keeps_pages
	run_factory --repeat 3 -- toy-tour
	assert_toy_leaves 'kmalloc 1 toy_event_init' 'page 4 -'
	# Each probed function on the way returns to a trampoline.
	assert_match "$(report '.findings[].taken_in[].frames | join(" ")')" \
		'^toy_event_init.* perf_event_alloc.* __arm64_sys_perf_event_open.* invoke_syscall'
	refute_match "$(<report.json)" 'trampoline|"\?"'
}
