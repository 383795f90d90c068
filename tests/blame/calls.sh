# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# run --blame names the call and the stack, and gives back the slot that it took.
# kernels: 6.12 5.10 7.3
# kernels-full: 6.1-rt

test_a_healthy_command_is_run_once()
{
	load_toy
	expect 0 perfaudit run --blame -- sh -c \
		'echo >>runs; exec perfaudit-factory toy-tour </dev/null'
	assert_eq "$(wc -l <runs)" 1
}

test_a_module_reference_is_blamed_on_event_init()
{
	load_toy error_keeps_module
	run_blamed perfaudit-factory toy-tour
	assert_call 'perf_event_open EINVAL 1'
	assert_frame taken_in '^toy_event_init\+0x[0-9a-f]+/0x[0-9a-f]+ \[toy_pmu\]$'
}

breakpoints()
{
	grep -c '"record":"event".*"pmu":"breakpoint"' "$DEBUGFS/snapshot" || :
}

has_no_breakpoint()
{
	[[ $(breakpoints) == 0 ]]
}

test_a_put_without_a_get_has_its_stack() # slow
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

test_memory_is_due_when_it_is_taken_or_when_its_event_goes() # slow
{
	load_toy destroy_keeps_memory
	run_factory --repeat 3 --blame -- toy-events rounds=1 count=0
	assert_eq "$(report '[.findings[].broke_at[] | .syscall, .candidate] | join(" ")')" \
		'perf_event_open true close true'
}

test_ktap_has_the_same_facts() # slow
{
	load_toy error_keeps_module
	expect 1 perfaudit run --blame --ktap -- perfaudit-factory toy-tour </dev/null
	assert_match "$stdout" '^# +broke at +perf_event_open\(\) = -EINVAL by '
	assert_match "$stdout" '^# +toy_event_init at (driver/)?pmu.c:[0-9]+ \[toy_pmu\]'
}

test_without_the_flag_a_finding_ends_with_the_command() # slow
{
	load_toy error_keeps_module
	run_factory -- toy-tour
	assert_eq "$(report '.findings[0].details[-1].text')" \
		'perfaudit run --blame -- perfaudit-factory toy-tour'
}

test_a_killed_perfaudit_gives_the_slot_back() # slow
{
	load_toy error_keeps_module
	perfaudit run --blame -- sh -c '[ ! -e ran ] || { : >again; exec sleep 1000; }
		: >ran; exec perfaudit-factory toy-tour </dev/null' >/dev/null &
	wait_until test -e again
	assert_eq "$(breakpoints)" "$(nproc)" 'one watchpoint on each CPU'
	expect 1 perfaudit check --json
	assert_eq "$(gojq -r '.findings[].class' <<<"$stdout")" module-refcount
	kill -KILL $!
	wait_until has_no_breakpoint
}

test_a_command_that_needs_every_slot_is_told_so() # slow
{
	load_toy error_keeps_module
	run_blamed sh -c 'perfaudit-factory toy-tour
		perfaudit-factory events kind=breakpoint count=4'
	assert_call 'perf_event_open EINVAL 1'
	assert_match "$(report '.notes[].name')" '^blame_took_slot$'
}

test_without_a_free_slot_the_call_is_still_named() # slow
{
	load_toy error_keeps_module
	factory_keep events kind=breakpoint count=4
	run_blamed perfaudit-factory toy-tour
	factory_release
	assert_call 'perf_event_open EINVAL 1'
	assert_match "$(report '.notes[].name')" '^blame_had_no_slot$'
	assert_match "$(report '.findings[0].details[] | select(.label == "no stack").text')" \
		'^no breakpoint slot was free'
}
