# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit snapshot and perfaudit-diff on the kernel's real state.
# kernels: stock
# kernels-full: 6.1-s390x

test_a_mapping_comes_and_goes()
{
	factory_start events count=2 pages=8 uid=4101
	perfaudit snapshot held
	factory_stop
	perfaudit snapshot closed

	expect 1 perfaudit-diff --detail --uid 4101 held closed
	for id in $f_ids; do
		assert_match "$stdout" "^- event +$id .* $f_pid +4101 .* vanished$"
	done
	assert_match "$stdout" '^- buffer .* data_pages 8 -> 0, user_pages 9 -> 0'
	assert_match "$stdout" ' user +4101 .* charged 18 -> 0, in_buffers 18 -> 0'
	refute_match "$stdout" '^[+!] '
}

test_an_idle_machine_has_no_difference()
{
	local swapping

	factory_start swapped-contexts
	swapping=$f_pid
	factory_start aux-handle
	perfaudit snapshot before
	sleep 600 &
	perfaudit snapshot after
	expect 0 perfaudit-diff before after
	assert_eq "$stdout$stderr" ''
	assert grep -q "\"record\":\"event\".*\"creator_pid\":$swapping," after
}
