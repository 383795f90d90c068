# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kernels: host
# timeout: 1800

test_every_file_is_clean()
{
	"$TOP/tests/lint/run"
}
