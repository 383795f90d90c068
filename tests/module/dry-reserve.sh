# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The reserve runs dry, because no entry can be allocated.
# kernels: museum

readonly INJECTOR=/sys/kernel/debug/failslab

open_without_memory()
{
	local setting

	echo 1 >/sys/kernel/slab/perfaudit_entry/failslab
	for setting in cache-filter=Y verbose=0 ignore-gfp-wait=N times=1000000 \
		probability=100; do
		set_file "$INJECTOR/${setting%=*}" "${setting#*=}"
	done
	factory_finish events count=500
	echo 0 >$INJECTOR/probability
}

test_it_is_a_loss_and_is_repaired()
{
	reload_module reserve=384
	run_around open_without_memory
	assert_inconclusive_for no_memory
	assert_clean
}
