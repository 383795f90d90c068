# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the f_* variables come from the factories
# kernels:
# kernels-full: museum
# vm: --cpus 8 --memory 4G --timeout 3600
# timeout: 3000
#
# The two faults that perfaudit exists for, at the size of their first reports.

# shellcheck source=tests/museum/exhibits.sh
. "$TOP/tests/museum/exhibits.sh"

test_aux_refund_with_8_cpus()
{
	# Four rings of 129 pages leave 516 of the 1,032 allowed to the AUX area.
	keep events count=3 pages=128 "uid=$VISITOR"
	audit with_fault aux_refund trigger aux_refund pages=128 aux=1024
	found 'user-drift -508'
	blames unmap aux "$f_pid"
	counter_is "$VISITOR" $((3 * 129 - 508))
	release
}

test_siblings_with_80000_threads()
{
	audit with_fault siblings trigger siblings threads=80000 pin=0
	found 'leaked-event/task-exited 80000'
	note "$(report '.findings[0].holds | tostring')"
}
