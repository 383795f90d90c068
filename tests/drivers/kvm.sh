# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# KVM's counters belong to their VM, and one that outlives the VM is a leak. Those
# stay until reboot.
# kernels: 6.12-arm64
# vm: --append damaged=kvm

# forget_vcpus TIMES
forget_vcpus()
{
	defer write_file "$SKIP" 0
	write_file "$SKIP" "$1 kvm_pmu_vcpu_destroy"
}

holders_are()
{
	assert_eq "$(perfaudit -J | gojq -r '.holders[] | "\(.pid) \(.events) \(.holder)"')" \
		"$(printf '%s\n' "$@")"
}

test_each_vm_holds_its_own_counters()
{
	local large small name='kernel: kvm_pmu_perf_overflow for'

	factory_keep vm vcpus=2 comm=large
	large=$f_pid
	factory_keep vm counters=1 comm=small
	small=$f_pid
	holders_are "$large 4 $name large" "$small 1 $name small"
	expect 0 perfaudit who --pid "$small"
	assert_match "$stdout" "make small\[$small\] stop counting, or end it"
	assert_clean
	# A VM that is older than the module.
	reload_module
	holders_are "$large 4 $name large" "$small 1 $name small"
}

test_a_vm_that_ends_or_that_a_child_keeps_is_clean()
{
	run_factory -- vm vcpus=2 reprogram=1
	assert_no_finding
	run_factory -- vm heir=1
	assert_no_finding
	assert_eq "$(report '.notes[] | "\(.name) \(.count)"')" 'exited_target 2'
}

test_the_counters_of_a_dead_vm_are_found()
{
	forget_vcpus 1
	run_factory -- vm
	assert_findings 'leaked-event/no-owner 2'
	assert_match "$(report '.findings[0].stack[:3][]')" kvm_pmu_create_perf_event
	check_machine
	assert_findings 'leaked-event/no-owner 2'
}

test_they_are_found_beside_another_vm_and_an_older_leak()
{
	forget_vcpus 2
	factory_finish vm
	factory_keep vm reprogram=1 every=200
	run_factory -- vm counters=1
	assert_findings 'leaked-event/no-owner 1'
	run_factory -- vm counters=1
	assert_no_finding
}

test_repeat_calls_them_events() # slow
{
	forget_vcpus 100
	run_factory --repeat 3 -- vm
	assert_eq "$status $(report '[.findings[] | "\(.class)/\(.cause)"] | unique[]')" \
		'1 leaked-event/no-owner' "$(<report.json)"
}
