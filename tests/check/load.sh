# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A busy machine gets a verdict, and the right one.
# kernels: 6.12
# kernels-full: 5.10 7.3 6.1-rt museum

# "make soak-checks" sets CHECKS.
# shellcheck disable=SC2034 # for the runner
timeout=$((600 + 15 * ${CHECKS:-0}))

test_checks_under_load_are_clean()
{
	check_under_load "${CHECKS:-$((${#FULL} ? 30 : 15))}"
}

# With files of its own for run(), which the caller is using.
load_in_subshell()
(
	CASE_DIR=$(mktemp -d)
	check_under_load 5
)

test_a_count_that_is_always_busy_fails_the_load_test() # slow
{
	factory_start stalled-context call=open
	expect 1 load_in_subshell
	assert_match "$stderr" '^2 of 2 checks left a count busy'
}
