# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with run() and cases
# Helpers for cases about "perfaudit run --track-events".

readonly OPENERS=$TOP/build/openers

# report_has JQ-TEST: of the JSON in $stdout.
report_has()
{
	gojq -e "$1" <<<"$stdout" >/dev/null || fail "not $1 in: $stdout"
}

# line_of FILE TEXT: as a report gives the one line of that source that has TEXT.
line_of()
{
	local found

	found=$(grep -nF "$2" "$TOP/tests/openers/$1")
	echo "$1:${found%%:*}"
}

# names_the_leak SOURCE PROGRAM OPENER CALLER: both are extended expressions.
names_the_leak()
{
	local text

	expect 1 perfaudit run --track-events -- "$OPENERS/$2"
	text=$(tr -s ' \n' ' ' <<<"$stdout")
	assert_match "$text" "unclosed-event: 3 of 3 events opened in ($3|$4) were"
	assert_match "$text" "opened in $3 at [^ ]*$(line_of "$1" '// opens') (\(inlined\) )?$4 at [^ ]*$(line_of "$1" '// calls') "
}
