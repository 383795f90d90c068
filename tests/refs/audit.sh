# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the helpers set them
# kernels: 6.12
# What the module sees of perfaudit refs.

# is_pristine PID: its code is that of its file, with no breakpoint in it.
is_pristine()
{
	local range mode offset file start

	while read -r range mode offset _ _ file; do
		[[ $mode != r-xp ]] || break
	done <"/proc/$1/maps"
	start=$((0x${range%-*}))
	# With -s, cmp would go by the files' sizes.
	cmp -i "$start:$((0x$offset))" -n $((0x${range#*-} - start)) \
		"/proc/$1/mem" "$file" >/dev/null
}

no_events()
{
	[[ $(perfaudit list --noheadings -o ID) == '' ]]
}

test_its_events_are_labelled_and_a_kill_leaves_none()
{
	local subject

	refs_hold refs-subject hold
	subject=$(pgrep -P "$tracer")
	refute is_pristine "$subject"
	expect 0 perfaudit list --json -o OWN,PMU
	refs_assert '.events | (map(.own) | unique[]),
		(map(select(.pmu == "uprobe")) | length)' 'true 4'
	expect 0 perfaudit
	assert_match "$stdout" "^perfaudit-refs \(perfaudit's own\) "
	assert_clean

	kill -KILL "$tracer"
	wait_until no_events
	# An event leaves the ledger as its teardown begins.
	wait_until is_pristine "$subject"
}
