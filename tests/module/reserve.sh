# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The limits of the parameter "reserve".
# kernels: 6.12

# Mappings are the walk that adopts most between two refills.
test_the_smallest_adopts_all_that_is_older()
{
	unload_module
	factory_start held-by-mapping count=600 pages=1
	reload_module reserve=384
	assert_match "$(<"$DEBUGFS/status")" 'no_memory +0'
	assert_eq "$(grep -c '"via":"mapping"' "$DEBUGFS/snapshot")" 600 mappings
	assert_clean
	factory_stop
}

test_one_out_of_range_is_refused()
{
	unload_module
	expect 1 modprobe perfaudit reserve=383
	expect 1 modprobe perfaudit reserve=1048577
	assert_match "$(kernel_log)" 'reserve must be between 384 and 1048576'
}
