# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with run()
# The load test does not pass on verdicts that judged too little.
# kernels:
# kernels-full: 6.12
# timeout: 600

# With files of its own for run(), which the caller is using.
load_in_subshell()
(
	CASE_DIR=$(mktemp -d)
	check_under_load 7
)

test_a_count_that_is_always_busy_fails_the_load_test()
{
	factory_start stalled-context call=open
	expect 1 load_in_subshell
	assert_match "$stderr" '^4 of 4 checks left a count busy'
}
