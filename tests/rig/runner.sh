# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The test runner lets no failure pass.
# kernels: host

# sample BODY: runs a file whose one case has that body.
sample()
{
	printf '# timeout: %s\ntest_sample()\n{\n%s\n}\n' "${2:-100}" "$1" >sample.sh
	"$TOP/tests/runner/cases" host . "$PWD/sample.sh" | summarise
}

summarise()
{
	mawk -v number=1 -v title=host -f "$TOP/tests/runner/suite.awk" |
		tee report.ktap | awk -f "$TOP/tests/runner/summary.awk"
}

test_each_kind_of_failure_counts()
{
	local body

	# shellcheck disable=SC2016 # the sample expands it
	for body in 'false; true' 'x=$(false); true' 'echo $unset' 'refute true' \
		'assert_eq 1 2' 'assert_match a b' 'refute_match a a' \
		'expect 0 false' 'defer false' 'exit 77' 'if'; do
		expect 1 sample "$body"
		assert_match "$stdout" '^0 passed, 1 failed$'
	done
	expect 1 sample 'wait_until false' 1
	assert grep -q 'timed out' report.ktap
}

test_a_case_is_cleaned_up()
{
	expect 0 sample "defer touch $PWD/deferred
		exec 9>$PWD/lock; flock 9; sleep 1000 &"
	assert_match "$stdout" '^1 passed, 0 failed$'
	assert test -e deferred
	assert flock lock true
}

test_a_slow_case_runs_in_full_on_the_first_kernel_or_by_name()
{
	local cases=$TOP/tests/runner/cases

	echo '# kernels: host' >sample.sh
	printf 'test_%s\n{\ntrue\n}\n' 'quick()' 'long() # slow' >>sample.sh
	expect 0 env FULL= "$cases" host . "$PWD/sample.sh"
	assert_match "$stdout" '^1\.\.1$'
	refute_match "$stdout" 'sample: long'
	expect 0 env FULL=yes "$cases" host . "$PWD/sample.sh"
	assert_match "$stdout" '^ok 2 .*sample: long'
	expect 0 env FULL= "$cases" host long "$PWD/sample.sh"
	assert_match "$stdout" '^ok 1 .*sample: long'
	sed -i 's/host/6.12 host/' sample.sh
	expect 0 env FULL=yes "$cases" host . "$PWD/sample.sh"
	refute_match "$stdout" 'sample: long'
}

test_a_skip_is_listed_and_is_no_pass()
{
	expect 1 sample 'skip no such PMU'
	assert_match "$stdout" 'skipped on host: .*no such PMU'
}

test_a_suite_that_stops_early_fails()
{
	expect 1 summarise <<<$'1..2\nok 1 first'
	assert_match "$stdout" '^1 passed, 1 failed$'
}
