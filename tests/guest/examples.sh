# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # factories set f_pid
# What the docs show of the commands that need a live kernel is true.
# kernels: 6.12

# The kernel's release, numbers with their units, and so the columns' widths.
mask()
{
	sed -E 's/, on [^ ]+ \(live\)/, on RELEASE (live)/
		s/[0-9]+(\.[0-9]+)?( (ms|s|min|KiB|MiB)\b)?/N/g
		s/ +/ /g'
}

is_true()
{
	local shown today

	shown=$(examples_in "$TOP/$1" live)
	assert test -n "$shown"
	today=$(replay_examples "$shown")
	diff -u <(mask <<<"$shown") <(mask <<<"$today") ||
		fail "$1 should show:"$'\n'"$today"
}

test_run_and_clear()
{
	reload_module
	defer unload_module
	defer perfaudit clear --undo
	is_true docs/findings.md
}

test_snapshot()
{
	factory_start events kind=clock pages=8
	is_true docs/diff.md
}

test_watch()
{
	factory_start growing part=events comm=agent
	export agent=$f_pid
	is_true docs/watch.md
}

test_refs()
{
	is_true docs/refs.md
}
