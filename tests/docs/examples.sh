# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The docs show each command, and what they show on saved snapshots is true.
# kernels: host

setup()
{
	pages=("$TOP/README.md" "$TOP"/docs/*.md)
	ln -s "$TOP"/tests/unit/data/*.jsonl .
}

is_true()
{
	local shown

	shown=$(examples_in "$1" saved)
	[[ -z $shown ]] ||
		diff -u --label "${1#"$TOP"/}" --label today \
			- <(replay_examples "$shown") <<<"$shown"
}

test_each_example_prints_what_its_page_shows()
{
	local page wrong=''

	for page in "${pages[@]}"; do
		is_true "$page" || wrong+=" ${page#"$TOP"/}"
	done
	[[ -z $wrong ]] || fail "paste today's output into$wrong"
}

test_an_outdated_example_is_noticed()
{
	sed 's/refunded 767 pages/refunded 766 pages/' "$TOP/docs/findings.md" >page
	refute is_true page
}

test_every_command_has_an_example()
{
	local page shown commands command

	shown=$(for page in "${pages[@]}"; do
		examples_in "$page" saved
		examples_in "$page" live
	done)
	commands=$(perfaudit --help |
		awk '/^$/ { on = 0 } on { print $1 } /^Commands/ { on = 1 }')
	assert_match "$commands" '^watch$'
	for command in $commands; do
		grep -Eq "^[$] perfaudit $command( |\$)" <<<"$shown" ||
			fail "no page has an example of perfaudit $command"
	done
}

# The anchors that a Markdown renderer makes of a page's headings.
anchors_of()
{
	# shellcheck disable=SC2016 # Markdown's backquotes
	sed -En '/^```/,/^```/d; s/^#+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'
}

broken_links()
{
	local link target

	while read -r link; do
		target=${link%%#*}
		target=${1%/*}/${target:-${1##*/}}
		if [[ ! -e $target ]]; then
			echo "$1: $link"
		elif [[ $link == *'#'* ]]; then
			grep -qxe "${link#*#}" <(anchors_of "$target") || echo "$1: $link"
		fi
	done < <(grep -oP '\]\(\K[^):]+(?=\))' "$1")
}

test_every_link_leads_somewhere()
{
	local page

	for page in "${pages[@]}" "$TOP/CHANGELOG.md" "$TOP/tests/README.md"; do
		assert_eq "$(broken_links "$page")" '' 'broken links'
	done
	printf '# A, b\n[good](#a-b) [bad](#b) [gone](gone.md)\n' >page
	assert_eq "$(broken_links ./page)" $'./page: #b\n./page: gone.md'
}

test_every_live_example_is_run_in_a_guest()
{
	local page

	for page in "${pages[@]}"; do
		[[ -z $(examples_in "$page" live) ]] ||
			assert grep -q "live_examples_are_true ${page#"$TOP"/}\\b" \
				"$TOP"/tests/*/*.sh
	done
}
