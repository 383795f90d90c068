# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The leak of siblings, at the size of its first report. KASAN would take too long.
# kernels:
# kernels-full: plain
# vm: --memory 4G
# timeout: 900

test_siblings_with_80000_threads()
{
	run_around with_fault siblings trigger siblings threads=80000 pin=0
	assert_findings 'leaked-event/task-exited 80000'
	note "$(report '.findings[0].holds | tostring')"
}
