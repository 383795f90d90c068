# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# No false alarm and no "inconclusive" in a long row. "make soak-checks" runs it.
# kernels:
# timeout: 14400

test_a_thousand_checks_under_load_are_clean()
{
	check_under_load 1000
}
