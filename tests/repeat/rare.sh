# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# run --repeat goes on until it can tell a rare leak from a first use.
# kernels: 6.12
# timeout: 400

# remarks LIST: the names in that list of the report that are about the trace.
remarks()
{
	report "[.$1[].name | select(test(\"rare|first_use|replaced|further\"))] |
		unique | join(\" \")"
}

test_a_clean_command_runs_no_more_than_asked()
{
	load_keeper
	run_factory --strict -S <(printf '%s\n' before_load breakpoint_slots) --repeat 3 -- use-keeper
	assert_no_finding
	assert_eq "$(<"$KEEPER"/opens) $(remarks notes)" '4 '
}

test_a_leak_in_two_runs_of_three() # slow
{
	load_keeper leak_in=2 leak_of=3
	run_factory --repeat 3 -- use-keeper
	leaks_in_some_runs
}

test_a_leak_in_one_run_of_four_that_begins_in_the_warm_up()
{
	load_keeper leak_in=1 leak_of=4
	run_factory --repeat 3 -- use-keeper
	leaks_in_some_runs
	assert_eq "$(remarks notes)" further_runs
}

test_what_is_too_rare_is_listed_with_its_stack()
{
	load_keeper leak_in=1 leak_of=100 opens=98
	run_factory --repeat 3 -- use-keeper
	assert_no_finding
	assert_match "$(report '.not_covered[] | select(.name == "rare_leftovers") | .text')" \
		'^1 slab object, 64 B in all, left by 1 of 13 runs .* taken in keeper_leak\+'
}

test_a_replaced_table_takes_one_more_run()
{
	load_keeper new_table=1
	run_factory --repeat 3 -- use-keeper
	assert_no_finding
	assert_eq "$(<"$KEEPER"/opens) $(remarks notes)" '5 further_runs replaced'
}

test_a_first_use_and_a_replaced_table_are_only_noted() # slow
{
	load_keeper cpu_tables=1 new_table=1
	run_factory --repeat 3 -- use-keeper pin=0
	assert_no_finding
	assert_eq "$(remarks not_covered)/$(remarks notes)" \
		'/first_use further_runs replaced'
}
