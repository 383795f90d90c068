# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# 100,000 events are saved completely and make two lines of a diff.
# kernels:
# kernels-full: 6.12
# timeout: 900

test_no_event_is_missing()
{
	perfaudit snapshot before
	factory_start events count=100 threads=999 bits=inherit,disabled
	expect 0 perfaudit snapshot after
	assert_eq "$stderr" ''
	expect 1 perfaudit-diff before after
	assert_match "$stdout" '^\+ event .* 100 appeared$'
	assert_match "$stdout" '^\+ event .*\(inherited\) +99900 appeared$'
	assert_eq "$(grep -c '^. event' <<<"$stdout")" 2 'lines of events'
}
