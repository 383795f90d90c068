# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit run, left alone with a command that misbehaves.
# kernels: 6.12

readonly STUBBORN='trap "" TERM INT; setsid sleep 4242 & : >started; exec sleep 4242'

nothing_is_left()
{
	refute pgrep -fx 'sleep 4242'
}

test_a_timeout_ends_every_descendant()
{
	expect 0 perfaudit run --timeout 2 -- sh -c "$STUBBORN"
	assert_match "$stdout" 'after its timeout of 2 s'
	assert_match "$stdout" '^clean: '
	nothing_is_left
}

test_sigterm_still_gives_the_verdict()
{
	perfaudit run --report report -- sh -c "$STUBBORN" &
	wait_until test -e started
	assert_eq "$(ls -A)" started 'the files meanwhile'
	kill -TERM $!
	status=0
	wait $! || status=$?
	assert_eq "$status" 3
	assert_match "$(<report)" '^inconclusive: command_failed'
	nothing_is_left
}

test_a_command_that_fails_is_inconclusive()
{
	expect 3 perfaudit run --ktap -- sh -c 'echo noise; exit 3'
	assert_match "$stdout" '^# command: sh exited with status 3$'
	assert_match "$stdout" '^not ok 1 command$'
	assert_match "$stdout" '^ok 2 perfaudit # SKIP command_failed$'
	refute_match "$stdout" noise
	assert_eq "$stderr" noise
	# shellcheck disable=SC2016 # for the inner shell
	expect 3 perfaudit run --json sh -c 'kill $$'
	assert_match "$stdout" '"reason": *"command_failed"'
	expect 125 perfaudit run --bisect false
	expect 2 perfaudit run --report report ./missing
	assert_match "$stderr" 'cannot run ./missing'
	assert_eq "$(ls)" '' 'what it left'
}

test_a_failure_can_be_accepted()
{
	# shellcheck disable=SC2016 # for the inner shell
	expect 0 perfaudit run --ignore-status sh -c 'kill -INT $PPID; exec sleep 4242'
	assert_match "$stdout" 'killed by signal 2'
	expect 0 perfaudit run --ignore-status --bisect false
}

test_a_timeout_is_no_failure()
{
	expect 0 perfaudit run --timeout 1 --bisect --ktap sleep 4242
	assert_match "$stdout" '^ok 1 command$'
	assert_match "$stdout" '^ok 2 perfaudit$'
}

test_a_timeout_excuses_no_other_run() # slow
{
	expect 3 perfaudit run --repeat 1 --timeout 3 --json -- \
		sh -c '[ ! -e ran ] || exit 7; : >ran; exec sleep 4242'
	assert_eq "$(gojq -r '"\(.reason) \(.command.status)"' <<<"$stdout")" 'command_failed 7'
}

test_a_module_of_another_version_is_refused()
{
	perfaudit snapshot saved
	echo 0.1.0 >version
	mount --bind version /sys/module/perfaudit/version
	defer umount /sys/module/perfaudit/version
	expect 2 perfaudit run touch ran
	assert_match "$stderr" 'module is version 0.1.0, .*rmmod perfaudit'
	refute test -e ran
	expect 2 perfaudit list
	expect 0 perfaudit check saved
	run perfaudit watch -- sleep 1
	assert_eq "$(grep -c 'module is version' <<<"$stderr")" 1 "what watch says in $stderr"
}

test_survivors_are_listed()
{
	mkfifo never
	expect 0 perfaudit run -- bash -c 'read -r < <(perfaudit-factory events count=3 0<>never |
		grep --line-buffered ^hold)'
	assert_match "$stdout" '^note: perfaudit-facto.* outlived the command, and holds 3 events'
}

test_ktap_is_nested()
{
	expect 0 perfaudit run --ktap -- printf 'noise\nTAP version 13\n1..2\nok 1 a\nnot ok 2 b\n'
	assert_eq "$(grep -v '^#' <<<"$stdout")" "$(printf '%s\n' 'KTAP version 1' 1..2 \
		'  KTAP version 1' '  # Subtest: command' '  1..2' '  ok 1 a' '  not ok 2 b' \
		'not ok 1 command' 'ok 2 perfaudit')"
	assert_eq "$stderr" noise
}

test_a_report_fits_80_columns()
{
	load_toy error_keeps_module error_keeps_helper
	expect 1 perfaudit run --blame -- perfaudit-factory toy-tour </dev/null
	refute_match "$stdout" '.{81}'
	assert_match "$stdout" '^found by: perfaudit [0-9]'
	refute_match "$(<"$DEBUGFS/brief")" '.{81}'
	assert_match "$(<"$DEBUGFS/brief")" '^[0-9]+ +cpu-clock +active +0 '
}
