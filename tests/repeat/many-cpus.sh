# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A command that runs on another of 16 CPUs each time.
# kernels:
# kernels-full: 6.12
# vm: --cpus 16
# timeout: 600

# run_on_each_cpu KEY: gives the factory another CPU as KEY in each run.
run_on_each_cpu()
{
	status=0
	perfaudit run --repeat 3 --json --report report.json -- sh -c \
		"read n <$KEEPER/opens; exec perfaudit-factory use-keeper $1=\$((n % 16)) pin=0" \
		</dev/null >/dev/null || status=$?
}

test_a_table_for_each_cpu_that_runs_the_command()
{
	load_keeper cpu_tables=1
	run_on_each_cpu pin
	assert_no_finding
	assert_match "$(<report.json)" '16 allocations.*a first use'
}

test_a_table_for_each_cpu_that_it_counts()
{
	load_keeper event_cpu_tables=1
	run_on_each_cpu cpu
	assert_no_finding
	assert_match "$(<report.json)" '16 allocations.*a first use'
}

test_a_leak_is_found_all_the_same()
{
	load_keeper leak_in=1
	run_on_each_cpu pin
	assert_eq "$status $(report '.findings[].summary')" \
		'1 each run leaves 1 slab object, 64 B in all'
}
