# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# run --repeat finds what piles up, and its hooks last only as long as it does.
# kernels: 6.12 5.10 7.3
# kernels-full: 6.1-rt 6.1-s390x museum

test_a_correct_driver_leaves_nothing()
{
	load_toy
	run_factory --repeat 3 -- toy-tour
	assert_all_judged
}

test_memory_that_a_driver_keeps_is_found_with_its_stack()
{
	load_toy destroy_keeps_memory free_aux_keeps_memory
	run_factory --repeat 3 -- toy-tour
	assert_toy_leaves 'kmalloc 1 toy_setup_aux' 'kmalloc 1 toy_setup_aux' \
		'kmalloc 4 toy_event_init'
}

# From Linux 6.18 a free may allocate a sheaf, in which the allocator keeps the object.
test_what_the_allocator_takes_in_a_free_is_no_leak()
{
	load_keeper stock=8000 frees=60
	run_factory --repeat 3 -- use-keeper pin=0
	assert_no_finding
	assert_eq "$(report '[.not_covered[].name] | index("rare_leftovers")')" null
	echo 1 >"$KEEPER"/leak_in
	run_factory --repeat 3 -- use-keeper pin=0
	assert_eq "$(report '.findings[] | "\(.name) \(.per_run.count)"')" 'keeper_leak 1'
}

test_the_pages_of_an_area_count_as_one_allocation()
{
	set_file "$PARAMETERS/max_traced" 256
	run_factory --repeat 1 -- events kind=aux pages=128 aux=512
	assert_all_judged
}

probe_count()
{
	wc -l </sys/kernel/debug/kprobes/list
}

has_probes()
{
	test "$(probe_count)" "$@"
}

test_a_killed_perfaudit_disarms_the_trace()
{
	local usual

	usual=$(probe_count)
	perfaudit run --repeat 3 -- sh -c ': >started; exec sleep 1000' &
	wait_until test -e started
	assert has_probes -gt "$usual"
	expect 2 perfaudit run --repeat 3 -- true
	assert_match "$stderr" 'another perfaudit is repeating a command'
	kill -KILL $!
	wait_until has_probes -eq "$usual"
}

test_opening_and_reading_the_files_arms_nothing()
{
	local usual

	usual=$(probe_count)
	# A request that its writer left behind is nobody else's.
	sh -c "echo 1 >$PARAMETERS/trace; echo event >$PARAMETERS/watch"
	exec 3<"$DEBUGFS/.trace" 4<"$DEBUGFS/.watch"
	assert_eq "$(cat <&3; cat <&4)" ''
	assert has_probes -eq "$usual"

	echo 1 >"$PARAMETERS/trace"
	exec 5<"$DEBUGFS/.trace"
	assert has_probes -gt "$usual"
	exec 5<&-
	# A request holds for one open.
	exec 5<"$DEBUGFS/.trace"
	wait_until has_probes -eq "$usual"
}
