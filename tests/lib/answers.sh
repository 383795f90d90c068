# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Asks the commands that explain.

# assert_refusal 'FACTORY...' ERRNO CHECK REGEX: also once the process has gone.
assert_refusal()
{
	# shellcheck disable=SC2086 # a list
	factory_start $1
	factory_stop
	expect 0 perfaudit why --pid "$f_pid" --json
	assert_match "${stdout//$'\n'/}" \
		"\"error\": *\"$2\".*\"check\": *\"$3\".*$4"
}

# assert_says REGEX ARGUMENT...: in perfaudit's output as one line, with single spaces.
assert_says()
{
	expect 0 perfaudit "${@:2}"
	stdout=$(tr -s '\n ' ' ' <<<"$stdout")
	assert_match "$stdout" "$1"
}
