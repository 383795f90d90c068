# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs perfaudit refs on tests/fixtures/refs-subject.c, and on tests/refs/subjects/.

refs_subject=(perfaudit refs --new thing_new --new thing_new_wrapped
	      --get thing_get --put thing_put --buffer-kb 1024)

# refs_report STATUS JQ-FILTER EXPECTED ARGUMENT...: the filter's values, joined
# by spaces, must be as expected.
refs_report()
{
	expect "$1" "${refs_subject[@]}" --json "${@:4}"
	refs_assert "$2" "$3"
}

# refs_assert JQ-FILTER EXPECTED: the same, on the report in $stdout.
# shellcheck disable=SC2154 # expect sets it
refs_assert()
{
	assert_eq "$(gojq -r "[$1 | tostring] | join(\" \")" <<<"$stdout")" "$2"
}

# refs_finding "CLASS OBJECTS EXCESS CULPRIT" ARGUMENT...: that one and no other.
refs_finding()
{
	refs_report 1 '.findings[] | .class, .count, .excess, .callers[0].function' "$@"
}

# refs_clean "OBJECTS GETS PUTS" ARGUMENT...
refs_clean()
{
	refs_report 0 '.traced | .objects, .gets, .puts' "$@"
}

# refs_is EXPECTED ARGUMENT...: for any program, which must succeed. EXPECTED is "clean",
# the reason of an inconclusive run, or "CLASS EXCESS CULPRIT" of the only finding.
refs_is()
{
	local wanted=3 kb=1024

	# Room for every stack, however late the reader is.
	[[ $* != *--blame* ]] || kb=8192
	[[ $1 != clean ]] || wanted=0
	[[ $1 != *' '* ]] || wanted=1
	expect "$wanted" perfaudit-refs --json --buffer-kb $kb "${@:2}"
	refs_assert '.command.status, (.reason //
		(.findings[] | .class, .excess, .callers[0].function) // .verdict)' "0 $1"
}

# refs_hold ARGUMENT...: starts tracing a subject that holds an object until
# descriptor 8 is closed. Sets $tracer; its output goes to descriptor 7.
# shellcheck disable=SC2034 # for the caller
refs_hold()
{
	local line

	mkfifo to from
	"${refs_subject[@]}" "$@" <to >from &
	tracer=$!
	exec 8>to 7<from
	read -r line <&7
	assert_eq "$line" holding
}
