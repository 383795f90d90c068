# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# run --repeat goes by owners: others neither hide a leak nor get it the blame.
# kernels: 6.12
# timeout: 400

test_what_other_programs_keep_is_theirs()
{
	load_keeper
	load_toy
	set_file /proc/sys/net/unix/max_dgram_qlen 100
	start_daemon "$ALL_THAT_DAEMONS_KEEP"
	run_factory --repeat 3 -- mail-event bits=mmap
	assert_no_finding
	run_factory --repeat 3 -- toy-tour
	assert_no_finding
	run_factory --repeat 3 -- use-keeper linger=300
	assert_no_finding
	assert_eq "$(report '[.not_covered[].name] | index("rare_leftovers")')" null
}

test_another_programs_leak_is_not_the_commands()
{
	load_keeper leak_in=1
	while sleep 0.2; do perfaudit-factory use-keeper </dev/null; done >/dev/null &
	run_factory --repeat 3 -- events
	assert_no_finding
	assert test "$(<"$KEEPER"/opens)" -gt 4
	run_factory --repeat 3 -- use-keeper
	assert_findings 'leaked-memory/slab 3'
}

test_a_module_reference_is_found_beside_a_daemon_and_after_an_older_one()
{
	load_toy destroy_keeps_module
	factory_finish toy-events uses=module count=9
	echo 0 >"$TOY"/destroy_keeps_module
	start_daemon toy
	echo 1 >"$TOY"/free_aux_keeps_module
	run_factory --repeat 3 -- toy-tour
	assert_eq "$status $(report '[.findings[].name] | unique[]')" '1 toy_pmu' \
		"$(<report.json)"
}

test_a_put_by_a_worker_counts_beside_a_daemon()
{
	load_keeper late_put=1
	start_daemon keeper
	run_factory --repeat 3 -- use-keeper linger=300
	assert_no_finding
}

test_a_leaked_buffer_explains_only_its_own_memory()
{
	defer write_file /sys/module/perfaudit_fixture/parameters/repay 1
	defer unload_module
	factory_finish events count=1 kind=aux config=3 pages=8
	check_machine
	assert_match "$(<report.json)" leaked-buffer
	load_toy free_aux_keeps_memory
	run_factory --repeat 3 -- toy-tour
	assert_toy_leaves 'kmalloc 1 toy_setup_aux' 'kmalloc 1 toy_setup_aux'
}

test_a_process_that_survives_explains_no_closed_event()
{
	load_toy destroy_keeps_memory
	mkfifo never
	status=0
	perfaudit run --repeat 3 --json --report report.json -- bash -c \
		'read -r < <(perfaudit-factory toy-events rounds=1 count=1 0<>never |
			grep --line-buffered ^hold)' || status=$?
	assert_toy_leaves 'kmalloc 1 toy_event_init'
}

test_the_caller_that_forgets_is_named()
{
	load_keeper
	expect 1 perfaudit run --repeat 3 -- sh -c \
		"echo >$KEEPER/count_briefly; echo >$KEEPER/keep_counter"
	refute_match "$stdout" keeper_count_briefly
	[[ $KERNEL == 5.10 ]] || assert_match "$stdout" keeper_keep_counter
}
