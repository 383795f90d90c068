# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels: museum
# vm: --append museum=damaged
# timeout: 400
#
# Every planted fault: silence with its switch off, then its class and figure.
# What leaks stays until reboot, so no file that wants a clean kernel may share
# this boot; the kernel argument has no other purpose.

trigger_all()
{
	local switch

	for switch in "$SWITCHES"/*; do
		trigger "${switch##*/}"
	done
}

test_all_are_silent_with_their_switches_off()
{
	run_around trigger_all
	assert_no_finding
	factory_release
}

# With 2 CPUs a user may map 258 pages; the rest goes to pinned_vm.

test_aux_refund()
{
	assert_fault_gives aux_refund 'user-drift -256'
	assert_user_counter "$VISITOR" -256
	assert_operation unmap aux "$f_pid"
}

test_aux_half() # slow
{
	assert_fault_gives aux_half 'user-drift 256'
	assert_user_counter "$VISITOR" 256
	assert_operation unmap aux "$f_pid"
}

test_data_refund() # slow
{
	assert_fault_gives data_refund 'user-drift 258'
	assert_user_counter "$VISITOR" 258
	assert_operation unmap data "$f_pid"
}

test_pinned_refund()
{
	assert_fault_gives pinned_refund 'pinned-drift 255'
	assert_operation unmap data "$f_pid"
}

test_double_charge()
{
	assert_fault_gives double_charge 'bad-charge/mmap_locked 54' 'pinned-drift 54' \
		'user-drift 36'
	assert_user_counter "$VISITOR" 36
	with_fault double_charge factory_release
}

test_negative_charge() # slow
{
	assert_fault_gives negative_charge 'bad-charge/mmap_locked 129' \
		'pinned-drift 129' 'user-drift -129'
	assert_user_counter "$VISITOR" -129
}

test_fork_copy() # slow
{
	assert_fault_gives fork_copy 'pinned-drift/wrong-mm -9' 'pinned-drift/wrong-mm 9'
	assert_eq "$f_pinned $f_child_pinned" '9 -9' VmPin
	assert_operation unmap data "$f_child"
}

test_aux_count()
{
	assert_fault_gives aux_count 'mapping-count/aux_mmap_count 1'
}

test_aux_count_of_a_buffer_that_is_gone()
{
	run_factory -- aux-count "uid=$VISITOR"
	assert_no_finding
	with_fault aux_count run_factory -- aux-count "uid=$VISITOR"
	assert_findings 'mapping-count/aux_mmap_count buffer.aux_mmap_count 1'
	start_load
	with_fault aux_count run_factory -- aux-count "uid=$VISITOR"
	assert_findings 'mapping-count/aux_mmap_count buffer.aux_mmap_count 1'
	stop_load
}

test_split_aux() # slow
{
	assert_fault_gives split_aux 'leaked-buffer/aux-left 4' 'user-drift/split-aux 4'
	assert_user_counter "$VISITOR" 4
}

test_pmu_context_put() # slow
{
	assert_fault_gives pmu_context_put 'pmu-context-refcount 1'
}

test_buffer_ref()
{
	assert_fault_gives buffer_ref 'leaked-buffer/unmapped 1'
}

test_context_put() # slow
{
	assert_fault_gives context_put 'leaked-context/unreferenced 1'
}

test_event_put()
{
	assert_fault_gives event_put 'leaked-event/closed 1'
	assert_eq "$(report '.findings[0] | "\(.ids[0]) \(.pid)"')" \
		"$f_ids $f_pid" 'event and creator'
}

test_siblings()
{
	assert_fault_gives siblings 'leaked-event/task-exited 100'
	assert_eq "$(report '.findings[0].root')" "${f_ids#* }" 'the root'
}

test_sigtrap_exec() # slow
{
	assert_fault_gives sigtrap_exec 'leaked-event/detached 1'
}

test_no_file() # slow
{
	assert_fault_gives no_file "${DUMMY_COUNTS[@]}" 'leaked-event/never-installed 3'
}

# KASAN holds freed memory back from reuse, so the events still look whole.
test_failed_open()
{
	assert_fault_gives failed_open 'global-count nr_comm_events 3' \
		'global-count nr_mmap_events 3' "${DUMMY_COUNTS[@]}" \
		'leaked-event/never-installed 3'
}

test_unaccount()
{
	assert_fault_gives unaccount 'global-count nr_task_events 2'
}

test_module_ref() # slow
{
	assert_fault_gives module_ref 'module-refcount 3'
	assert_eq "$(report '.findings[0].name')" perfaudit_fixture
	refute rmmod perfaudit_fixture
}

test_task_ref()
{
	assert_fault_gives task_ref 'leaked-task 3'
	assert_eq "$(report '.findings[0].ids | sort | join(" ")')" "$f_children"
}

test_cgroup_ref()
{
	assert_fault_gives cgroup_ref 'leaked-cgroup 2'
}

test_bp_slot()
{
	assert_fault_gives bp_slot 'breakpoint-slots/cpu_pinned 4'
	assert_eq "$f_errno" 28 'the errno of a valid watchpoint'
}

# The workload does none of what these three faults need.
trigger_three()
{
	local fault

	for fault in buffer_ref sigtrap_exec split_aux; do
		with_fault "$fault" trigger "$fault"
	done
}

test_faults_are_found_under_load() # slow
{
	local load

	factory_start workload cgroups=/sys/fs/cgroup
	load=$f_pid
	run_around trigger_three
	factory_stop "$load"
	assert test "$f_open" -gt 0 -a "$f_map" -gt 0 -a "$f_fork" -gt 0
	assert_findings 'leaked-buffer/aux-left 4' 'leaked-buffer/unmapped 1' \
		'leaked-event/detached 1' 'user-drift/split-aux 4'
}
