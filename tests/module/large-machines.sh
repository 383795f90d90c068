# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# What a large machine has, in a small guest: holes, and many CPUs' buffers.
# kernels:
# kernels-full: 6.12
# vm: --memory 3G
# timeout: 900

readonly FAR_MEMORY=/sys/module/perfaudit_fixture/parameters/far_memory

# A page at a time, this hole would take billions of steps.
test_the_census_passes_over_a_hole_of_60_terabytes()
{
	defer write_file $FAR_MEMORY 0
	echo 60 >$FAR_MEMORY
	assert_match "$(sed -n '/^Node 0, zone *Device/,$p' /proc/zoneinfo)" 'spanned +32768$'
	# An event older than the module makes the census search.
	factory_start events
	reload_module
	assert_match "$(<"$DEBUGFS/snapshot")" '"record":"header".*"complete":true,"census":true'
}

# perf record's defaults: a ring of 512 KiB and an AUX area of 4 MiB on each CPU.
test_the_default_areas_of_256_cpus_fit()
{
	run_factory --repeat 1 -- events count=256 kind=aux pages=128 aux=1024
	assert_all_judged
}

test_more_pages_than_the_trace_can_list_are_inconclusive()
{
	set_file "$PARAMETERS/max_traced" 1024
	run_factory --repeat 1 -- events kind=aux pages=1 aux=4096
	assert_eq "$status $(report .reason)" '3 trace_full'
}
