# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How a case checks, waits and ends. See tests/README.md.

readonly SKIPPED=77

fail()
{
	local frame

	printf '%s\n' "$*"
	for ((frame = 1; frame < ${#BASH_SOURCE[@]}; frame++)); do
		[[ ${BASH_SOURCE[frame]} == */tests/@(lib/assert.sh|runner/*) ]] ||
			echo "  at ${BASH_SOURCE[frame]#"$TOP"/}:${BASH_LINENO[frame - 1]}"
	done
	exit 1
} >&2

# skip REASON: this kernel cannot show what the case is about.
skip()
{
	echo "$*" >"$CASE_DIR/.skip"
	exit "$SKIPPED"
}

# note TEXT: shown even when the case passes.
note()
{
	printf '%s\n' "$*" >>"$CASE_DIR/.notes"
}

# progress TEXT: shown at once, for a case that takes long.
progress()
{
	printf '# %s\n' "$*" >&"$REPORT"
}

# run COMMAND...: leaves its results in $status, $stdout and $stderr.
run()
{
	status=0
	"$@" >"$CASE_DIR/.stdout" 2>"$CASE_DIR/.stderr" || status=$?
	# shellcheck disable=SC2034 # for the caller
	stdout=$(<"$CASE_DIR/.stdout") stderr=$(<"$CASE_DIR/.stderr")
}

# expect STATUS COMMAND...: run, and the exit status must be STATUS.
expect()
{
	run "${@:2}"
	((status == $1)) || fail "${*:2}: exit status $status, expected $1" \
		$'\n'"$stdout"$'\n'"$stderr"
}

# assert COMMAND...
assert()
{
	"$@" || fail "failed: $*"
}

# refute COMMAND...: "! COMMAND" would not stop a case.
refute()
{
	! "$@" || fail "succeeded, but should not: $*"
}

# assert_eq ACTUAL EXPECTED [WHAT]
assert_eq()
{
	[[ $1 == "$2" ]] || fail "${3:-value} is '$1', expected '$2'"
}

# assert_match TEXT REGEX: some line of TEXT matches.
assert_match()
{
	has_line "$1" "$2" || fail "no line matches /$2/ in:"$'\n'"$1"
}

# refute_match TEXT REGEX: the matches come last, where a log that is cut keeps them.
refute_match()
{
	! has_line "$1" "$2" ||
		fail "$1"$'\n'"these lines match /$2/:"$'\n'"$(grep -aE -- "$2" <<<"$1")"
}

# A process costs tens of milliseconds in a guest, so short texts avoid grep.
has_line()
{
	local line

	if ((${#1} > 4096)); then
		grep -aEq -- "$2" <<<"$1"
		return
	fi
	while IFS= read -r line; do
		[[ $line =~ $2 ]] && return
	done <<<"$1"
	return 1
}

# wait_until COMMAND...: polls until it succeeds, or the case times out.
wait_until()
{
	echo "waiting until: $*" >&2
	until "$@"; do
		sleep 0.1
	done
}

# defer COMMAND...: runs when the case ends, however it ends, last first and
# after the case's processes have been killed.
defer()
{
	echo "${*@Q}" >>"$CASE_DIR/.deferred"
}

# set_file FILE VALUE: changes a sysctl or a parameter for this case.
set_file()
{
	defer write_file "$1" "$(<"$1")"
	write_file "$1" "$2"
}

write_file()
{
	echo "$2" >"$1"
}
