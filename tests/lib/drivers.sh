# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # shared with run(), factories and cases
# Loads the fixtures' drivers for a case, and checks that a report blames them.

readonly TOY=/sys/module/toy_pmu/parameters

unload_toy()
{
	[[ -d $TOY ]] || return 0
	echo 1 >$TOY/repay
	rmmod toy_pmu 2>/dev/null
}

# load_toy [BUG...]
load_toy()
{
	defer wait_until unload_toy
	modprobe toy_pmu "${@/%/=1}"
}

# assert_toy_findings FINDING...: the report has just these, and each names the driver.
assert_toy_findings()
{
	assert_findings "$@"
	assert_eq "$(report '[.findings[] | .pmu, .module,
		(.details[] | select(.label == "driver") | .text)] | unique | join("/")')" \
		'PMU toy, in module toy_pmu/toy/toy_pmu' 'the driver'
}

# assert_toy_leaves 'CAUSE COUNT FUNCTION'...: each run leaves just these, and the driver took
# them in those functions. A pile without a stack has "-".
assert_toy_leaves()
{
	assert_eq "$(report '.findings | map(select(.per_run) | [.cause, .per_run.count,
		(.taken_in[0].frames // [] | map(select(endswith("[toy_pmu]")))[0] // "-" |
		 sub("[+.].*"; "")), .pmu, .module] | map(tostring) | join(" ")) | sort[]')" \
		"$(printf '%s toy toy_pmu\n' "$@" | LC_ALL=C sort)" "$(<report.json)"
	assert_eq "$status" 1
}

readonly KEEPER=/sys/module/keeper_pmu/parameters
readonly ALL_THAT_DAEMONS_KEEP=uring,cgroups,counters,toy,keeper,stacks,spaces,mailbox

# load_keeper [PARAMETER=VALUE...]
load_keeper()
{
	defer wait_until rmmod keeper_pmu
	modprobe keeper_pmu "$@"
}

# The report's one finding is keeper_pmu's leak, which not every run had.
leaks_in_some_runs()
{
	assert_eq "$status $(report '.findings[] | [.class, .name, .module,
		.per_run.count, .per_run.runs < .per_run.of_runs] | join(" ")')" \
		'1 leaked-memory keeper_leak keeper_pmu 1 true' "$(<report.json)"
}

unload_mimics()
{
	[[ ! -d /sys/module/mimic_pmu ]] || rmmod mimic_pmu 2>/dev/null
}

load_mimics()
{
	defer wait_until unload_mimics
	modprobe mimic_pmu
}
