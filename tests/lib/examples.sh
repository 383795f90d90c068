# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the ```console blocks of the docs. See tests/README.md.

# examples_in PAGE live|saved [HEADINGS]: the text of those blocks, in the
# sections that match.
examples_in()
{
	awk -v wanted="$2" -v headings="${3:-}" '
		/^## / { heading = $0 }
		/^```$/ { if (inside && kind == wanted && heading ~ headings) printf "%s", block; inside = 0 }
		inside { block = block $0 "\n" }
		/^\$ perfaudit (run|clear|snapshot|watch|refs)( |$)/ { kind = "live" }
		/^```console$/ { inside = 1; block = ""; kind = "saved" }' "$1"
}

# replay_examples TEXT: the same text, with what its commands print today.
replay_examples()
{
	local line

	while IFS= read -r line; do
		[[ $line == '$ '* ]] || continue
		printf '%s\n' "$line"
		# Findings give status 1, and trouble shows in the output.
		bash -c "${line#'$ '}" </dev/null 2>&1 {REPORT}>&- || :
	done <<<"$1"
}

# What differs from run to run or from build to build: the release, pids, ids, ages,
# offsets, the sizes of the kernel's objects and headers, what watch has timed, and
# the note on counts that others happened to move.
mask_example()
{
	sed -z -E 's/note: [0-9]+ references?, where a count moved[^\n]*(\n    [^\n]*)*\n//g' |
		sed -E 's/, on [^ ]+ \(live\)/, on RELEASE (live)/
		s/\[[0-9]+\]/[PID]/g
		s/\+0x[0-9a-f]+(\/0x[0-9a-f]+)?/+OFFSET/g
		s/[0-9.]+ (ms|s|min) ago/AGE ago/
		s/^(  event +|  holds +|\{"record":"end","count":)[0-9]+/\1N/
		s/(include\/[^ ]+):[0-9]+/\1/
		/\/s\b| samples, /s/[0-9]+(\.[0-9]+)?( (ms|s|min|KiB|MiB)\b)?/N/g
		s/ +/ /g'
}

# live_examples_are_true PAGE [HEADINGS]
live_examples_are_true()
{
	local shown today

	shown=$(examples_in "$TOP/$1" live "${2:-}")
	assert test -n "$shown"
	today=$(replay_examples "$shown")
	diff -u <(mask_example <<<"$shown") <(mask_example <<<"$today") ||
		fail "$1 should show:"$'\n'"$today"
}

# as_script FILE FACTORY...: so that an example has none of the factory's output.
as_script()
{
	printf '#!/bin/sh\nexec perfaudit-factory %s >/dev/null\n' "${*:2}" >"$1"
	chmod +x "$1"
}
