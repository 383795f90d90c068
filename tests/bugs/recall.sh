# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# One site of each kind, of those that make recall tries. What leaks stays until
# reboot, so this shares the boot of the museum's faults.
# kernels: museum
# vm: --append museum=damaged
# prepare: tests/recall/build

setup()
{
	prepare_recall "$TOP/build/vm/$KERNEL/recall"
}

# is_found SITE WORKLOAD: and the workload is clean with the switch off.
is_found()
{
	local number

	number=$(awk -F '\t' -v name="$1" '$3 == name { print $1 }' "$RECALL/reached")
	[[ $number ]] || fail "no site is called $1"
	expect 0 perfaudit run --repeat 3 -- "$WORKLOAD" "$2"
	defer switch_off
	switch_on "$number"
	expect 1 perfaudit run --repeat 3 -- "$WORKLOAD" "$2"
	assert_match "$(<"$RECALL/skips")" .
}

test_a_skipped_put_is_found()
{
	is_found 'core.c:perf_event_exec:put_ctx(ctx)' enable_on_exec
}

test_a_skipped_decrement_is_found()
{
	is_found 'core.c:unaccount_event:atomic_dec(&nr_text_poke_events)' cpu
}

test_a_skipped_free_is_found()
{
	is_found 'core.c:free_ctx:kfree(ctx)' task
}

test_a_skipped_free_of_a_rings_pages_is_found() # slow
{
	is_found 'ring_buffer.c:rb_free:perf_mmap_free_page(rb->data_pages[i])' ring
}

test_a_skipped_free_of_aux_pages_is_found() # slow
{
	is_found 'ring_buffer.c:__rb_free_aux:rb_free_aux_page(rb, pg)' aux
}

# with_history FIX COMMAND...
with_history()
{
	set_file "/sys/module/history/parameters/$1" 1
	"${@:2}"
	echo 0 >"/sys/module/history/parameters/$1"
}

keeps_an_instruction_slot()
{
	with_history insn_slot run_command --repeat 3 -- "$WORKLOAD" refused_kprobe
	assert_eq "$status $(report '.findings[] | "\(.class) \(.cause)"')" \
		'1 leaked-memory insn_slot' "$(<report.json)"
	assert_frame taken_in '^arch_prepare_kprobe'
}

test_a_kprobes_instruction_slot_is_found_twice_and_under_load() # slow
{
	run_command --repeat 3 -- "$WORKLOAD" refused_kprobe
	assert_no_finding
	keeps_an_instruction_slot
	start_daemon stacks,spaces
	keeps_an_instruction_slot
}
