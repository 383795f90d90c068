# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The wrong refund of an AUX area, at the size of its first report.
# kernels:
# kernels-full: museum
# vm: --cpus 8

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
