# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The snapshot reader and the diff, as built for users.
# kernels: host
# timeout: 900

setup()
{
	"$TOP/tests/bench/make-snapshot" 100 >small
}

# refused REGEX FILE: in 64 MB of address space and 10 s of CPU.
refused()
{
	expect 2 prlimit --as=$((64 << 20)) --cpu=10 perfaudit-diff small "$2"
	assert_match "$stderr" "$1"
}

test_an_endless_line_is_refused()
{
	refused 'longer than the limit' /dev/zero
	refused ':2: longer than the limit' <(head -n 1 small; cat /dev/zero)
}

test_deep_nesting_is_refused()
{
	refused ':2: nested deeper' <(head -n 1 small; printf '{"a":%.0s' {1..9999})
}

test_too_many_lines_are_refused()
{
	{
		head -n 1 small
		head -n 10000000 < <(yes '{"record":"event","id":1}')
	} >long
	defer rm long
	refused 'more lines than the limit' long
	refused ':10000001: more lines than the limit' <(yes '')
}

test_running_out_of_memory_is_trouble()
{
	refused 'out of memory' <(head -n 1 small; yes "$(sed -n 2p small)")
}

test_a_failed_write_is_trouble()
{
	expect 2 sh -c 'perfaudit-diff --json small small >/dev/full'
	assert_match "$stderr" '^perfaudit-diff: .*No space left'
}

test_a_terminal_gets_colour_unless_vetoed()
{
	"$TOP/tests/bench/make-snapshot" 200 >more.jsonl
	export TERM=xterm NO_COLOR=
	expect 1 script -qec 'perfaudit-diff small more.jsonl' /dev/null
	assert_match "$stdout" $'\e\\[32m100 appeared'
	NO_COLOR=1 expect 1 script -qec 'perfaudit-diff small more.jsonl' /dev/null
	refute_match "$stdout" $'\e'
}

test_fuzzing_finds_nothing()
{
	expect 0 make -s -C "$TOP/tools" fuzz
	assert_match "$stderr" '^Done 3000 runs'
}

test_a_gzipped_snapshot_opens()
{
	gzip <"$TOP/tests/unit/data/overrefund.jsonl" >saved.gz
	expect 1 perfaudit check saved.gz
	assert_match "$stdout" '^user-drift'
	expect 1 perfaudit check - < <(cat saved.gz)
	truncate -s -20 saved.gz
	expect 2 perfaudit check saved.gz
	assert_match "$stderr" 'gzip data are damaged or cut short'
}
