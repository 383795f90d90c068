# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# kernels:
# kernels-full: museum
# vm: --append museum=damaged
# timeout: 400
#
# A kernel that only counts differently gets no finding. With "keep" it takes the
# same references and never gives them back, and calibration must not hide that.

# speak DIALECT...: until the case ends, and its events with it.
speak()
{
	local dialect

	for dialect; do
		set_file "/sys/module/dialect/parameters/$dialect" 1
	done
	# It is another kernel now, and a load is calibrated once.
	rm -f /run/perfaudit/calibration
	defer rm -f /run/perfaudit/calibration
}

# differs COUNT: the last report finds nothing, and says why.
differs()
{
	assert_no_finding
	assert_match "$(report '.not_covered[].text')" \
		"^this kernel counts differently:.* $1(,|\$)"
}

# is_found CLASS COUNT: the last report finds it, and makes no excuse for it.
is_found()
{
	assert_match "$(report '.findings[].class')" "^$1\$"
	refute_match "$(report '.not_covered[].text')" "differently:.* $2"
}

test_an_extra_reference_on_every_event()
{
	speak event_ref
	run_around factory_keep events count=2
	differs event.refcount
	# The file carries the calibration with it.
	perfaudit snapshot saved
	run perfaudit check saved
	refute_match "$stdout" '^event-refcount'
	assert_match "$stdout" 'counts differently: event.refcount'
	factory_release

	speak keep
	run_around factory_keep events count=2
	is_found event-refcount event.refcount
}

test_a_surplus_beyond_the_offset_is_found()
{
	speak event_ref
	run_around factory_keep miscount delta=999
	assert_findings 'event-refcount 999'
	perfaudit snapshot saved
	factory_release
	run perfaudit check --json saved
	assert_eq "$(gojq '.findings[] | select(.class == "event-refcount") | .excess' \
		<<<"$stdout")" 999
}

test_an_extra_reference_on_every_context()
{
	defer unload_module
	speak context_ref
	run_around factory_keep events count=20
	differs task_context.refcount
	differs cpu_context.refcount
	factory_release

	speak keep
	run_around factory_keep events count=2
	is_found context-refcount task_context.refcount
}

test_a_global_count_that_moves_by_two()
{
	defer unload_module
	speak comm_twice
	run_around factory_keep events count=2 bits=comm
	differs nr_comm_events
	factory_release

	speak keep
	run_around factory_keep events count=2 bits=comm
	is_found global-count nr_comm_events
}

test_clear_holds_on_a_kernel_that_leaks_at_every_close()
{
	speak comm_twice keep
	factory_finish events bits=comm
	defer perfaudit clear --undo
	expect 0 perfaudit clear
	assert_match "$stdout" '^global-count: nr_comm_events'
	expect 0 perfaudit check
}

test_an_extra_page_for_every_ring()
{
	defer unload_module
	speak extra_page
	run_around factory_keep events pages=1 "uid=$VISITOR"
	differs user.charged
	factory_release

	speak keep
	run_around factory_keep events pages=1 "uid=$VISITOR"
	is_found user-drift user.charged
}

test_a_hook_that_does_not_fire_gives_no_verdict()
{
	defer unload_module
	speak inlined_free
	reload_module
	factory_finish events count=3
	expect 3 perfaudit check
	assert_match "$stdout" 'cannot see births.*_free_event'
}

test_names_with_a_linkers_suffix_are_found()
{
	assert grep -q ' nr_mmap_events.llvm.1$' /proc/kallsyms
	assert grep -q ' perf_mmap_close.llvm.2$' /proc/kallsyms
	assert has_feature global_counters
	assert has_feature journal
}
