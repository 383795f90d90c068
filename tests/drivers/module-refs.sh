# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Each reference on a driver's module is booked to the call that took it.
# kernels: 6.12
# kernels-full: 5.10 7.3

toy_has_refs()
{
	(($(</sys/module/toy_pmu/refcnt) >= $1))
}

# leak_as NAME COUNT: a program of that name has so many opens refused.
leak_as()
{
	ln -sf "$(command -v perfaudit-factory)" "$1"
	"./$1" toy-crowd uses=module,refused "count=$2" >/dev/null
}

callers()
{
	report '[.findings[] | "\(.comm) \(.excess)"] | sort | join(", ")'
}

test_a_leak_is_found_beside_a_daemon_and_after_an_older_leak()
{
	load_toy destroy_keeps_module
	factory_finish toy-events uses=module rounds=2 count=0
	perfaudit-factory toy-daemon >/dev/null &
	perfaudit-factory toy-daemon uses=module >/dev/null &
	wait_until toy_has_refs 5
	run_factory -- toy-events uses=module rounds=3 count=0
	assert_toy_findings 'module-refcount 3'
}

test_a_suppressed_program_hides_no_other_programs_leak()
{
	load_toy error_keeps_module
	leak_as known 2
	echo 'module-refcount comm=known' >suppressions
	expect 0 perfaudit check -S suppressions
	leak_as new 1
	expect 1 perfaudit check -S suppressions --json
	echo "$stdout" >report.json
	assert_eq "$(callers)" 'new 1'
}

hold_unusual_references()
{
	factory_finish toy-events uses=deferred rounds=20 count=0
	factory_keep toy-events uses=deferred,module count=3 close=1
	factory_next
}

test_a_worker_may_put_the_module()
{
	load_toy
	run_around hold_unusual_references
	assert_all_judged
	factory_release
}

test_a_reference_that_events_may_share_is_listed() # slow
{
	load_toy
	factory_keep toy-events uses=shared-module count=3 close=1
	run_around factory_next
	assert_no_finding
	assert_match "$(report '.not_covered[].text')" \
		'1 reference on toy_pmu that live events may share'
	run_around factory_release
	assert_all_judged
}

test_a_worker_that_puts_its_own_hides_no_leak() # slow
{
	load_toy destroy_keeps_module
	run_factory -- toy-events uses=deferred,module rounds=4 count=0
	assert_toy_findings 'module-refcount 4'
}

test_each_of_many_overlapping_calls_is_checked() # slow
{
	load_toy error_keeps_module error_keeps_helper
	run_factory -- toy-crowd uses=module,helper,slow,refused count=200
	assert_toy_findings 'leaked-helper/init-failed 200' 'module-refcount 200'
}

test_each_of_a_calls_many_helpers_is_known() # slow
{
	load_toy init_keeps_helpers
	run_factory -- toy-events rounds=1 count=0
	assert_toy_findings 'leaked-helper/event-freed 300'
}

test_programs_beyond_the_table_lose_only_their_name() # slow
{
	local i

	load_toy error_keeps_module
	for i in {1..18}; do
		leak_as "program$i" 1
	done
	echo 'module-refcount comm=program*' >suppressions
	expect 1 perfaudit check -S suppressions --json
	echo "$stdout" >report.json
	assert_eq "$(callers)" 'null 2'
}

test_the_sixty_fifth_module_is_checked() # slow
{
	local name original

	original=$(modinfo -n toy_pmu)
	for name in toy_p{10..74}; do
		LC_ALL=C sed "s/toy_pmu/$name/g" "$original" >copy.ko
		insmod copy.ko "pmu_name=$name"
	done
	defer rmmod toy_p{10..74}
	load_toy error_keeps_module
	run_factory -- toy-crowd uses=module,refused
	assert_toy_findings 'module-refcount 1'
}
