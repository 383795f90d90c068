# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Includes point one way, with no circle between files or between folders.
# kernels: host

# includes TREE: prints "FROM TO" for each include of one of TREE's own files.
# Names have no suffix, so that a .c and its .h count as one file.
includes()
(
	local file name beside

	cd "$1" || exit
	grep -rE --include='*.[ch]' '^\s*#\s*include\s*"' |
		sed -E 's/:[^"]*"([^"]*)".*/ \1/' |
		while read -r file name; do
			beside=./$file
			beside=${beside%/*}/$name
			[[ ! -e $beside ]] || name=$(realpath -s --relative-to=. "$beside")
			[[ ! -e $name ]] || echo "${file%.*} ${name%.*}"
		done
)

# Turns pairs of files into pairs of folders. A top-level file stands for itself.
folders()
{
	sed -E 's|/[^ ]*||g'
}

# allowed_in_module FROM TO, for two different folders
allowed_in_module()
{
	[[ 'main publish capture trace hooks ledger records compat' =~ (^| )$1\ (.* )?$2( |$) ]]
}

# Everybody may include schema/, which lies outside both trees.
allowed_in_tools()
{
	case $1 in
	main) ;;
	check | report | blame | verdict | rules | openers | snapshot | lib)
		[[ 'check report blame verdict rules openers snapshot lib' =~ (^| )$1\ (.* )?$2( |$) ]]
		;;
	watch) [[ $2 == @(openers|snapshot|lib) ]] ;;
	why) [[ $2 == @(query|snapshot|lib) ]] ;;
	*) [[ $2 == lib || $2 == snapshot ]] ;;
	esac
}

# faults TREE: prints each circle and each include in a wrong direction.
faults()
{
	local pairs from to

	pairs=$(includes "$1")
	[[ $pairs ]] || echo "no includes in $1"
	tsort <<<"$pairs" 2>&1 >/dev/null | sed 's/^tsort:/files:/' || :
	folders <<<"$pairs" | tsort 2>&1 >/dev/null | sed 's/^tsort:/folders:/' || :
	while read -r from to; do
		[[ ${from%%/*} == "${to%%/*}" ]] ||
			"allowed_in_${1##*/}" "${from%%/*}" "${to%%/*}" ||
			echo "wrong direction: $from includes $to"
	done <<<"$pairs"
}

# plant FILE HEADER...: FILE includes these.
plant()
{
	local header

	mkdir -p "$(dirname "$1")"
	for header in "${@:2}"; do
		echo "#include \"$header\""
	done >>"$1"
}

test_the_module_is_layered()
{
	assert_eq "$(faults "$TOP/module")" ''
}

test_the_tools_are_layered()
{
	assert_eq "$(faults "$TOP/tools")" ''
}

test_only_the_report_makes_json_of_a_verdict()
{
	assert_eq "$(cd "$TOP/tools" && grep -l json_ rules/* verdict/* blame/*)" ''
}

# It is wrong on POWER, where a negated pointer would crash the kernel.
test_only_compat_uses_regs_return_value()
{
	assert_eq "$(cd "$TOP/module" && grep -rl regs_return_value)" compat/arch.h
}

test_no_folder_has_more_than_twenty_c_files()
{
	assert_eq "$(cd "$TOP" && find module tools -name '*.c' -printf '%h\n' | sort | uniq -c |
		awk '$1 > 20')" ''
}

test_a_circle_between_files_is_caught()
{
	plant module/ledger/a.h
	plant module/ledger/b.h ledger/a.h
	assert_eq "$(faults module)" ''
	plant module/ledger/a.c b.h
	assert_match "$(faults module)" '^files: ledger/a$'
}

test_a_circle_between_folders_is_caught()
{
	plant module/compat/low.h
	plant module/ledger/high.h compat/low.h
	assert_eq "$(faults module)" ''
	plant module/compat/other.c ledger/high.h
	assert_match "$(faults module)" '^folders: compat$'
	assert_match "$(faults module)" '^wrong direction: compat/other includes ledger/high$'
}

test_the_ledger_may_not_include_a_hook()
{
	plant module/hooks/events.h
	plant module/trace/trace.c hooks/events.h
	assert_eq "$(faults module)" ''
	plant module/ledger/events.c hooks/events.h
	assert_eq "$(faults module)" 'wrong direction: ledger/events includes hooks/events'
}

test_a_wrong_direction_in_the_tools_is_caught()
{
	local file

	plant tools/diff/diff.h
	plant tools/main.c diff/diff.h
	assert_eq "$(faults tools)" ''
	for file in watch/a snapshot/b lib/c rules/d; do
		plant "tools/$file.c" diff/diff.h
		assert_match "$(faults tools)" "^wrong direction: $file includes diff/diff$"
	done
}
