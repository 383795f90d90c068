# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A developer's kernel without BTF, KALLSYMS_ALL or SECURITY. It is built from
# the museum's source, so it has the planted faults too.
# kernels:
# kernels-full: plain
# vm: --append museum=damaged

test_says_what_is_missing_and_which_option_brings_it()
{
	refute test -e /sys/kernel/btf -o -e /sys/kernel/security
	refute grep -qw nr_mmap_events /proc/kallsyms
	assert_match "$(<"$DEBUGFS/status")" 'global_counters +no +CONFIG_KALLSYMS_ALL'
	expect 0 perfaudit check
	assert_match "$stdout" 'global counters \(needs CONFIG_KALLSYMS_ALL\)'
	assert_match "$stdout" 'breakpoint slots \(needs .*CONFIG_DEBUG_INFO_BTF'
}

# Only the layout can tell of a buffer that is older than the module.
test_the_source_tree_gives_the_vmalloc_layout()
{
	factory_start events kind=aux pages=8 aux=4 "uid=$VISITOR"
	reload_module
	assert_eq "$(gojq -c 'select(.record == "buffer") |
		[.data_pages, .aux_pages, .mmap_count]' "$DEBUGFS/snapshot")" '[8,4,2]'
	assert_clean
}

test_a_planted_refund_is_found()
{
	defer unload_module
	assert_fault_gives aux_refund 'user-drift -256'
	assert_operation unmap aux "$f_pid"
}

# Last, because the leak stays.
test_planted_leaks_are_found()
{
	run_around trigger siblings
	assert_no_finding
	run_around with_fault siblings trigger siblings
	assert_eq "$status" 1 status
	assert_match "$(report '.findings[] | "\(.class) \(.count)"')" 'event.* 100$'
}
