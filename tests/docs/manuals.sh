# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The manuals and the completion, as installed, know all that --help says.
# kernels: host

setup()
{
	make -s -C "$TOP/tools" install "DESTDIR=$PWD" PREFIX=/usr >/dev/null
	share=$PWD/usr/share
	PATH=$PWD/usr/bin:$PATH
	# shellcheck source=packaging/completion/perfaudit.bash
	. "$share/bash-completion/completions/perfaudit"
}

commands()
{
	perfaudit --help | awk '/^$/ { on = 0 } on { print $1 } /^Commands/ { on = 1 }'
}

# Any long option before the examples, however the help lays it out.
options_of()
{
	perfaudit "$1" --help | sed '/^Example/,$d' | grep -oE -- '--[a-z][a-z-]*' |
		sort -u
}

# page NAME.SECTION: as a reader sees it. A warning of groff's fails the case.
page()
{
	groff -k -t -man -ww -Tutf8 -P-cbou -rLL=400n -rHY=0 \
		"$share/man/man${1##*.}/$1" 2>warnings
	assert_eq "$(<warnings)" '' "what groff says of $1"
}

# offers WORD...: what the last word may become.
offers()
{
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY

	_perfaudit "$1" "${*: -1}" "${*: -2:1}" || fail "completion failed: $*"
	printf '%s\n' "${COMPREPLY[@]}"
}

test_every_command_and_option_is_in_its_manual()
{
	local main text command option

	main=$(page perfaudit.8)
	assert_match "$(commands)" '^watch$'
	for command in $(commands); do
		assert_match "$main" "^   $command\$"
		assert_match "$(perfaudit "$command" --help)" '^Examples?:'
		text=$main
		[[ ! -e usr/bin/perfaudit-$command ]] ||
			text=$(page "perfaudit-$command.1")
		for option in $(options_of "$command"); do
			[[ $text =~ ${option}[^a-z-] ]] ||
				fail "no manual describes $command $option"
		done
	done
}

test_the_manual_has_no_option_that_is_gone()
{
	local known option

	known=$(for command in $(commands); do options_of "$command"; done)
	for option in $(page perfaudit.8 | grep -oE -- '--[a-z][a-z-]*' | sort -u); do
		assert_match "$known" "^$option\$"
	done
}

test_the_format_page_has_every_key_of_the_reference()
{
	local text key keys

	text=$(page perfaudit-snapshot.5)
	# shellcheck disable=SC2016 # Markdown's backquotes
	mapfile -t keys < <(grep -oE '`[a-z_]+`' "$TOP/docs/format.md" |
		tr -d '`' | sort -u)
	assert test "${#keys[@]}" -gt 100
	for key in "${keys[@]}"; do
		[[ $text == *"$key"* ]] || fail "the manual lacks $key"
	done
	assert_match "$text" '\\xNN'
	refute_match "${text%EXAMPLES*}" '[`|]'
}

test_every_command_and_option_is_completed()
{
	local command

	for command in $(commands); do
		assert_match "$(offers perfaudit "${command:0:2}")" "^$command\$"
		assert_eq "$(offers perfaudit "$command" -- | sort -u)" \
			"$(options_of "$command")" "what $command completes"
	done
	assert_eq "$(offers perfaudit-diff --j)" --json
	assert_eq "$(offers perfaudit --v)" --version
}

test_values_are_completed()
{
	assert_match "$(offers perfaudit watch -p $$)" "^$$\$"
	assert_eq "$(offers perfaudit watch --max an)" anon=
	assert_eq "$(offers perfaudit watch --color = ne)" never
	assert_eq "$(offers perfaudit watch --svg '')" '' 'left to bash'
	assert_match "$(offers perfaudit watch -- slee)" '^sleep$'
	assert_eq "$(offers perfaudit list buf)" buffers
	assert_eq "$(offers perfaudit list buffers -o ID,DATA_P)" ID,DATA_PAGES
}

test_uninstall_leaves_no_file()
{
	make -s -C "$TOP/tools" uninstall "DESTDIR=$PWD" PREFIX=/usr
	assert_eq "$(find usr ! -type d)" ''
}
