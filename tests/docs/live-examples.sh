# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # factories set f_pid
# What the docs show of the commands that need a live kernel is true.
# kernels: 6.12
# prepare: tests/openers/build

test_clear()
{
	reload_module
	defer unload_module
	defer perfaudit clear --undo
	live_examples_are_true docs/findings.md
}

test_watch_and_snapshot()
{
	(ulimit -n 20000 && exec "$OPENERS/exporter" 100000 100) &
	export agent=$!
	wait_until has_event '"creator_comm":"exporter"'
	live_examples_are_true docs/guide.md 'grows|changed'
}

test_the_hunt()
{
	# No older refusal may come first.
	reload_module
	PATH=$OPENERS:$PATH
	live_examples_are_true docs/guide.md EMFILE
}

test_refs()
{
	live_examples_are_true docs/refs.md
}
