# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Built into a fuzzer's kernel, with LLVM=1, KCOV, KCSAN and UBSAN. KCSAN also finds
# the kernel's own races, so its reports are judged here.
# kernels:
# kernels-full: checked
# vm: --tolerate BUG:.KCSAN
# timeout: 600

readonly KCSAN=/sys/kernel/debug/kcsan

# The functions that only perfaudit has. The linker keeps them together.
our_functions()
{
	awk '$2 !~ /[tT]/ { next } { name[NR] = $3; times[$3]++ }
		$3 ~ /^pa_/ { last = NR; first = first ? first : NR }
		END { for (i = first; i <= last; i++) if (times[name[i]] == 1) print name[i] }' \
		/proc/kallsyms
}

test_it_has_tracked_from_boot_without_a_module()
{
	refute_match "$(</proc/modules)" '^perfaudit '
	assert_match "$(</proc/version)" 'clang version'
	assert_eq "$(gojq 'select(.record == "header") | .unseen_events' "$DEBUGFS/snapshot")" 0
	assert has_feature breakpoint_slots
	expect 0 perfaudit check --strict
}

test_it_finds_and_blames_a_drivers_leaks()
{
	load_toy error_keeps_memory error_keeps_module
	expect 1 perfaudit run --repeat 3 --blame -- perfaudit-factory toy-tour </dev/null
	assert_match "$stdout" '^ +toy_event_init at pmu.c'
	assert_match "$stdout" '^leaked-memory: '
	assert_match "$stdout" '^module-'
	expect 0 perfaudit clear
}

test_it_runs_under_kcov()
{
	factory_start covered
	assert test "$f_places" -gt 100
	factory_stop
	expect 0 perfaudit check
}

test_it_is_in_no_race_that_kcsan_sees()
{
	our_functions >ours
	assert grep -qx pa_peek_bytes ours
	echo on >$KCSAN
	defer sh -c "echo off >$KCSAN"
	factory_start workload
	for _ in 1 2 3; do
		expect 0 perfaudit check
	done
	factory_stop
	echo 'kernel-warning cause=KCSAN' >races
	expect 0 perfaudit run -S races --repeat 3 -- perfaudit-factory events pages=2 </dev/null
	assert_match "$(<$KCSAN)" '^setup_watchpoints: [1-9]'
	note "$(grep -E '^(setup_watchpoints|data_races)' $KCSAN | xargs)"
	assert_eq "$(kernel_log | grep -wFf ours)" '' 'our frames in reports'
}
