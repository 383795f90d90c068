# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the ```console blocks of the docs. See docs/testing.md.

# examples_in PAGE live|saved: the text of those blocks.
examples_in()
{
	awk -v wanted="$2" '
		/^```$/ { if (inside && kind == wanted) printf "%s", block; inside = 0 }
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
		bash -c "${line#'$ '}" </dev/null 2>&1 || :
	done <<<"$1"
}
