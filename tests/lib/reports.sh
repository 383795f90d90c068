# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with run(), factories and cases
# Gets a verdict into report.json and $status, and asserts what it says.

check_machine()
{
	status=0
	perfaudit check --json >report.json || status=$?
}

# run_command [OPTION...] -- COMMAND...
run_command()
{
	status=0
	perfaudit run --json --report report.json "$@" </dev/null >/dev/null ||
		status=$?
}

# run_factory [OPTION...] -- FACTORY...: which must succeed.
run_factory()
{
	local options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	run_command "${options[@]}" -- perfaudit-factory "${@:2}"
	assert_match "$(<report.json)" '"status": *0'
}

# run_script [OPTION...] SCRIPT
run_script()
{
	run_command "${@:1:$#-1}" -- bash -c "${*: -1}"
}

# run_blamed COMMAND...: which must have a finding.
run_blamed()
{
	run_command --blame -- "$@"
	assert_eq "$status" 1 "the status with $(<report.json)"
}

# run_around COMMAND...: has "perfaudit run" judge what this shell does meanwhile.
run_around()
{
	local pid line

	coproc perfaudit run --json --report report.json -- \
		perfaudit-factory idle
	pid=$COPROC_PID
	while read -r line && [[ $line != hold ]]; do
		:
	done <&"${COPROC[0]}"
	"$@"
	echo >&"${COPROC[1]}"
	status=0
	wait "$pid" || status=$?
}

# report FILTER: prints a part of the last report.
report()
{
	gojq -r "$1" report.json
}

# assert_findings ['CLASS[/CAUSE] [NAME] EXCESS'...]: the last report says just this.
# shellcheck disable=SC2120 # the cases pass them
assert_findings()
{
	local actual expected

	actual=$(report '.findings | map([
		([.class, .cause // empty] | join("/")),
		if .object == "counter" then .name else empty end, .excess] |
		map(tostring) | join(" ")) | sort | join(", ")')
	printf -v expected '%s, ' "$@"
	[[ $actual == "${expected%, }" && $status == $(($# > 0)) ]] ||
		fail "$(<report.json)"$'\n'"status $status with '$actual'," \
		     "expected '${expected%, }'"
}

assert_no_finding()
{
	assert_findings
}

# assert_inconclusive_for REASON
assert_inconclusive_for()
{
	assert_eq "$status $(report .reason)" "3 $1" "$(<report.json)"
}

# And nothing was left unjudged, but for what this kernel lacks.
assert_all_judged()
{
	assert_no_finding
	# Without data symbols, some watched counts cannot be found either.
	# shellcheck disable=SC2016 # the filter's variable
	assert_eq "$(report '.not_covered | any(.name == "global_counters") as $no_symbols |
		.[] | select(.name != "unwatched" or ($no_symbols | not)) |
		.text | select(contains("(needs ") | not)')" '' \
		'what is not covered, apart from what this kernel lacks'
}

# assert_operation OP AREA PID [CLASS]: the drift names that one operation.
assert_operation()
{
	assert_eq "$(report '[.findings[] | select(.class | test("'"${4:-}"'")) |
		.operations // empty | map("\(.op) \(.area) \(.pid)") |
		join(" or ")] | unique[]')" "${*:1:3}" 'the operation at fault'
}

# assert_call 'SYSCALL [ARGUMENT] [ERRNO] TIMES': every finding, and no other call.
assert_call()
{
	assert_eq "$(report '[.findings[] | .broke_at // [{}] | .[] |
		[.syscall, .argument, .error, .times | values] | join(" ")] | unique[]')" \
		"$1" "the call in $(<report.json)"
}

# assert_frame taken_in|put_in REGEX [FRAMES]: among the first finding's first three.
assert_frame()
{
	assert_match "$(report ".findings[0].$1[0].frames[:${3:-3}][]")" "$2"
}

# The last report's findings, without indexes: PMUs' names differ between kernels.
findings_by_name()
{
	gojq -r '[.findings[] | [.class, .object,
		(if .object == "counter" then .name | sub("\\[.*"; "") else .cause end),
		.excess] | map(tostring) | join(" ")] | sort[]' report.json
}

# assert_findings_for TABLE POKED...: the last report has one finding for each, and no other.
# Its excess is 1, unless the table gives one.
assert_findings_for()
{
	local -n table=$1
	local name wanted

	wanted=$(for name in "${@:2}"; do
		echo "${table[$name]:-global-count counter $name}"
	done | sed '/ [0-9]*$/!s/$/ 1/' | LC_ALL=C sort)
	assert_eq "$(findings_by_name)" "$wanted"
	assert_eq "$status" 1
}
