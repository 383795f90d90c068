# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit metrics on a running kernel.
# kernels: 6.12

test_use_and_refusals_are_counted()
{
	local text

	reload_module
	factory_start events count=3 kind=dummy pages=8 uid=1000
	factory_start refused pages=4096 uid=1001 unprivileged=1 memlock=0 bits=exclude_kernel
	expect 0 perfaudit metrics perfaudit.prom
	text=$(<perfaudit.prom)
	assert_match "$text" "^perfaudit_user_charged_bytes\{uid=\"1000\"\} $((27 * 4096))$"
	assert_match "$text" '^perfaudit_events\{kind="software",origin="open"\} 4$'
	assert_match "$text" '^perfaudit_refusals_total 1$'
	assert_match "$text" '^perfaudit_view_complete 1$'
	assert_match "$text" '^perfaudit_verdict\{verdict="clean"\} 1$'
}

test_no_verdict_outlives_the_module()
{
	echo 'perfaudit_verdict{verdict="clean"} 1' >perfaudit.prom
	unload_module
	expect 2 perfaudit metrics perfaudit.prom
	assert_match "$stderr" modprobe
	assert_eq "$(grep -v '^#' perfaudit.prom)" 'perfaudit_up 0'
}
