# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels:
# kernels-full: museum
# vm: --cpus 8 --memory 4G --timeout 3600
# timeout: 3000
#
# The two faults that perfaudit exists for, at the size of their first reports.

test_aux_refund_with_8_cpus()
{
	# Four rings of 129 pages leave 516 of the 1,032 allowed to the AUX area.
	factory_keep events count=3 pages=128 "uid=$VISITOR"
	run_around with_fault aux_refund trigger aux_refund pages=128 aux=1024
	assert_findings 'user-drift -508'
	assert_operation unmap aux "$f_pid"
	assert_user_counter "$VISITOR" $((3 * 129 - 508))
	factory_release
}

test_siblings_with_80000_threads()
{
	run_around with_fault siblings trigger siblings threads=80000 pin=0
	assert_findings 'leaked-event/task-exited 80000'
	note "$(report '.findings[0].holds | tostring')"
}
