# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The guest is what tests/README.md says.
# kernels: 6.12
# modules: perfaudit_fixture

test_has_no_network()
{
	assert_eq "$(ls /sys/class/net)" lo interfaces
}

test_runs_the_kernel_asked_for()
{
	assert_match "$(uname -r)" "^${KERNEL%%-*}[.-]"
}

test_has_the_fixtures()
{
	assert test -d /sys/module/perfaudit_fixture
	assert command -v perfaudit-factory
}
