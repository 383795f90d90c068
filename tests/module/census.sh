# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The search of memory is skipped only where no older event can be missing.
# kernels: 6.12 6.12-arm64

# On x86 the hard-lockup watchdog takes an id at boot.
test_each_event_that_went_before_the_load_counts_as_unseen()
{
	local at_boot=0

	[[ $HOSTTYPE != x86_64 ]] || at_boot=1
	factory_finish events
	reload_module
	assert_match "$(<"$DEBUGFS/snapshot")" "\"unseen_events\":$((f_ids - at_boot))[,}]"
}
