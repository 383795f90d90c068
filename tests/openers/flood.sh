# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# run --track-events on more opens than its queue holds.
# kernels: 6.12
# prepare: tests/openers/build

test_a_full_queue_is_never_clean()
{
	expect 3 perfaudit run --track-events --json -- "$OPENERS/subject" flood 100000
	report_has '.reason == "openers_lost"'
}
