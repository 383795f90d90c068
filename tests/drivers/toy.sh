# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Bugs of toy_pmu are found and blamed on it. repeat/trace.sh has the healthy twin.
# kernels: 6.12
# kernels-full: 5.10 7.3

test_what_event_init_takes_and_nothing_gives_back()
{
	load_toy destroy_keeps_module destroy_keeps_helper error_keeps_helper
	run_factory -- toy-tour
	assert_toy_findings 'leaked-helper/event-freed 3' 'leaked-helper/init-failed 1' \
		'module-refcount 3'
	assert_eq "$(report '.findings[] | select(.object == "module") | .pid')" \
		null 'the process at fault'
	assert_match "$(<report.json)" 'toy_event_init\(\), which takes the module'
	assert_match "$(<report.json)" 'toy_create_helper\+0x[0-9a-f]+ \[toy_pmu\]'
}

test_del_keeps_its_slot()
{
	load_toy del_keeps_slot
	run_around eval 'factory_finish toy-events target=cpu cpu=0 rounds=5 count=0
		factory_keep toy-events target=cpu cpu=0'
	assert_toy_findings 'starved-event 2'
	factory_release
}
