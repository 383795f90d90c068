# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The programs of tests/unit/, under ASan and UBSan.
# kernels: host
# timeout: 1800

test_all_programs_pass()
{
	expect 0 make -sk -j"$(nproc)" -C "$TOP/tools" unit
	assert_match "$stdout" '^ok '
	note "$stdout"
}
