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
