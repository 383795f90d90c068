# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Thousands of tasks inside one hooked call.
# kernels:
# kernels-full: 6.12
# vm: --memory 3G
# timeout: 600

test_4000_processes_map_at_once()
{
	factory_start map-burst processes=4000 rounds=2
	assert_no_loss
	expect 0 perfaudit check
}

test_too_few_sleepers_are_told_with_a_value_that_holds()
{
	local enough

	reload_module sleepers=8
	expect 3 perfaudit run -- perfaudit-factory map-burst processes=300 rounds=2 </dev/null
	enough=$(tr -s '\n ' ' ' <<<"$stdout" | sed -En 's/.*sleepers is 8, and ([0-9]+) would.*/\1/p')
	assert test "$enough" -gt 8
	reload_module "sleepers=$enough"
	expect 0 perfaudit run -- perfaudit-factory map-burst processes=300 rounds=2 </dev/null
}
