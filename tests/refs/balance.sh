# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # the helpers set them
# kernels: 6.1
# modules:
# Each fault that perfaudit refs finds, beside its sound twin.

test_reused_addresses_are_clean()
{
	refs_clean '30 63 93' refs-subject leak
}

test_the_report_gives_file_and_line()
{
	local line

	line=$(grep -n 'the leak \*/' "$TOP/tests/fixtures/refs-subject.c")
	expect 1 "${refs_subject[@]}" refs-subject leak bug
	assert_match "$stdout" '^leaked-reference: 3 references left on 3 objects$'
	assert_match "$stdout" '^  made by +thing_new, called from make '
	assert_match "$stdout" '^  look at +forgetful$'
	assert_match "$stdout" "^ +3 +3 +0 forgetful +get refs-subject.c:${line%%:*}\$"
}

test_a_put_too_many_is_traced_to_its_caller()
{
	refs_finding 'extra-put 3 -3 hasty' refs-subject over-put bug
}

test_null_and_a_wrapped_constructor_are_clean()
{
	refs_report 0 '.traced.objects, .traced.null_calls, .not_covered[].name' \
		'1 3' refs-subject nulls
}

test_a_child_answers_for_its_own_gets_alone()
{
	refs_clean '2 1 4' refs-subject fork
	refs_finding 'leaked-reference 1 1 forgetful' refs-subject fork bug
}

test_the_real_count_clears_untraced_puts()
{
	refs_clean '1 0 0' refs-subject hidden-put
	# The shell makes ptrace follow forks, a signal and a stop.
	refs_clean '3 2005 2007' --count-offset 16 \
		--object "$(command -v refs-subject)" sh -ec '
		trap "refs-subject hidden-put" USR1
		kill -USR1 $$
		sh -c "kill -STOP \$\$; exec refs-subject hidden-get" &
		until grep -q "^State:.[tT]" /proc/$!/status; do :; done
		while kill -CONT $! 2>/dev/null &&
			grep -qs "^State:.[^Z]" /proc/$!/status; do :; done
		refs-subject threads 500'
}

test_an_inlined_put_is_clean()
{
	refs_clean '1 0 0' --put thing_unref refs-subject inlined
}

test_a_wrong_offset_is_inconclusive()
{
	refs_report 3 .reason bad_count --count-offset 20 refs-subject nulls
}

test_lost_records_are_inconclusive()
{
	refs_report 3 '.reason, .traced.lost_calls > 0' 'lost_records true' \
		--buffer-kb 64 refs-subject flood 600
}

test_a_killed_command_is_inconclusive()
{
	refs_report 3 '.reason, .command.signal' 'killed 9' refs-subject crash
}

test_a_stranger_that_runs_the_file_is_left_out()
{
	refs_hold refs-subject hold
	refs-subject leak bug
	exec 8>&-
	wait "$tracer"
	assert_match "$(cat <&7)" '^traced: 1 object, 0 gets and 1 put in 1 process$'
}

test_a_signal_ends_the_wait_for_a_daemon()
{
	local status=0 shell

	# shellcheck disable=SC2016 # for the inner shell
	refs_hold --object "$(command -v refs-subject)" \
		sh -c 'echo $$ >pid; exec 3<&0; refs-subject hold <&3 &'
	read -r shell <pid
	wait_until test ! -d "/proc/$shell"
	kill "$tracer"
	wait "$tracer" || status=$?
	assert_eq "$status" 3
	exec 8>&-
	assert_match "$(cat <&7)" '^inconclusive: descendants'
}

test_a_preset_as_windows_saves_it_with_an_ignore()
{
	mkdir -p /etc/perfaudit/presets
	defer rm /etc/perfaudit/presets/mine.refs
	printf '\xef\xbb\xbfnew thing_new\r\n\r\n# a comment\r\n get\tthing_get \r\nput thing_put\r\nignore ma*' \
		>/etc/perfaudit/presets/mine.refs
	expect 0 perfaudit refs --preset mine --json --report report \
		refs-subject leak bug
	stdout=$(<report)
	refs_assert '.suppressed, .traced.gets' '1 63'
}

test_a_stripped_caller_with_a_hostile_name_stays_text()
{
	strip -K thing_new -K thing_put -o $'a\e[31m\nb' "$(command -v refs-subject)"
	expect 1 perfaudit refs --new thing_new --put thing_put \
		./$'a\e[31m\nb' hidden-put bug
	assert_match "$stdout" 'look at +a\\x1b\[31m\\x0ab\+0x[0-9a-f]+$'
	refute_match "$stdout" $'\e'
}

test_a_shared_look_up_passes_the_blame_to_its_callers()
{
	expect 0 "${refs_subject[@]}" refs-subject handlers
	expect 1 "${refs_subject[@]}" refs-subject handlers bug
	assert_match "$stdout" '^  look at +on_seek, on_stat, through lookup$'
}

test_a_look_up_that_is_named_as_new_is_never_clean()
{
	expect 3 perfaudit refs --new lookup --put thing_put -- refs-subject lookups
	assert_match "$stdout" 'still had references'
}
