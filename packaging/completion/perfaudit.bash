# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for perfaudit, perfaudit-diff and perfaudit-refs. Commands, options
# and columns are asked of the program itself.

# _perfaudit_offer COMPGEN-ARGUMENT...: adds what matches $current.
_perfaudit_offer()
{
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current" || :)
}

_perfaudit_columns()
{
	local chosen=${current%"${current##*[,+-]}"} kind=()

	current=${current#"$chosen"}
	[[ ${COMP_WORDS[*]} =~ \ list.*\ (tasks|contexts|buffers|users)\  ]] &&
		kind=("${BASH_REMATCH[1]}")
	_perfaudit_offer -P "$chosen" -W "$("${program[@]}" "${kind[@]}" \
		--list-columns 2>/dev/null | awk '{ print $1 }')"
}

# _perfaudit_value NAME: by the name that --help gives an option's argument.
_perfaudit_value()
{
	local pids=(/proc/[0-9]*)

	case $1 in
	PID) _perfaudit_offer -W "${pids[*]#/proc/}" ;;
	USER) _perfaudit_offer -u ;;
	WHEN) _perfaudit_offer -W 'auto always never' ;;
	LIST | COLUMN) _perfaudit_columns ;;
	BUDGET)
		compopt -o nospace 2>/dev/null || :
		_perfaudit_offer -S = -W 'events rings fds maps anon' ;;
	esac
}

_perfaudit()
{
	local current=$2 previous=$3 program=("${1/#\~/$HOME}")
	local command='' value='' options index

	COMPREPLY=()
	# What follows "--" is another program's command line.
	for ((index = 1; index < COMP_CWORD; index++)); do
		[[ ${COMP_WORDS[index]} == -- ]] || continue
		((index + 1 < COMP_CWORD)) || _perfaudit_offer -c
		return 0
	done

	if [[ ${1##*/} == perfaudit ]]; then
		if ((COMP_CWORD == 1)); then
			_perfaudit_offer -W "--version $("${program[@]}" --help |
				sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
			[[ $current == -* ]] || return 0
		fi
		command=${COMP_WORDS[1]}
		[[ $command != -* ]] || command=overview
		program+=("$command")
	fi

	# One line per option, such as "-p --pid PID".
	options=$("${program[@]}" --help 2>/dev/null | sed -En '/^Example/q
		s/^ +((-.), )?(--[a-z-]+)(( |\[?=)([A-Z]+)\b)?.*/\2 \3 \6/p')
	# Bash makes three words of --color=never.
	if [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	elif [[ $previous == --color && ${COMP_WORDS[COMP_CWORD]} != = ]]; then
		previous=
	fi
	[[ $previous != -* ]] || value=$(awk -v option="$previous" \
		'($1 == option || $2 == option) && $NF !~ /^-/ { print $NF }' \
		<<<"$options")

	if [[ $value ]]; then
		current=${current#=}
		_perfaudit_value "$value"
	elif [[ $current == -* ]]; then
		_perfaudit_offer -W "$(grep -o -- '--[a-z-]*' <<<"$options")"
	elif [[ $command == list ]]; then
		_perfaudit_offer -W 'events tasks contexts buffers users'
	fi
	return 0
}

# Where nothing is offered, bash completes file names.
complete -o default -F _perfaudit perfaudit perfaudit-diff perfaudit-refs
