# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# "make test" has a case in a guest for each class of finding, and for each kind of
# reason for an inconclusive verdict.
# kernels: host

quick_cases()
{
	grep -lE '^# kernels: .*([0-9]|stock|museum)' "$TOP"/tests/*/*.sh |
		xargs sed '/^test_.* # slow$/,/^}$/d; /^\s*#/d'
}

test_each_class_and_each_reason_is_named_by_a_quick_case()
{
	local name cases

	cases=$(quick_cases)
	for name in $(cut -sd '"' -f 2 "$TOP/tools/rules/classes.def") \
		kernel-warning unclosed-event probes_off probes_missed \
		table_full no_memory trace_full trace_sites trace_missed \
		openers_lost maps_unread unconfirmed interrupted input_differed \
		reloaded command_failed not_covered; do
		grep -qw -- "$name" <<<"$cases" || fail "no quick case has $name"
	done
}
