# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# A busy machine gets a verdict, and the right one.
# kernels: 6.12
# kernels-full: stock museum 6.1-rt
# timeout: 600

test_checks_under_load_are_clean()
{
	check_under_load "$((${#FULL} ? 30 : 7))"
}
