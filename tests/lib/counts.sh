# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # check() sets $status
# Helpers for cases that miscount many things at once.

# The last report's findings, without indexes: PMUs' names differ between kernels.
findings_by_name()
{
	jq -r '[.findings[] | [.class, .object,
		(if .object == "counter" then .name | sub("\\[.*"; "") else .cause end),
		.excess] | map(tostring) | join(" ")] | sort[]' report.json
}

# found_each TABLE POKED...: the last report has one finding for each, and no other.
# Its excess is 1, unless the table gives one.
found_each()
{
	local -n table=$1
	local name wanted

	wanted=$(for name in "${@:2}"; do
		echo "${table[$name]:-global-count counter $name}"
	done | sed '/ [0-9]*$/!s/$/ 1/' | LC_ALL=C sort)
	assert_eq "$(findings_by_name)" "$wanted"
	assert_eq "$status" 1
}
