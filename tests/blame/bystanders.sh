# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # for inner shells; run() sets them
# run among other processes, tracers and namespaces: it accuses none of them.
# kernels: 6.12

test_a_timeout_spares_older_children_and_the_reader()
{
	mkfifo never held
	bash -c 'perfaudit-factory events count=3 0<>never 1<>held & echo $! >agent
		grep -q ^hold held
		exec perfaudit run --timeout 1 -- sleep 600 > >(cat >log; : >finished)'
	wait_until test -e finished
	assert_match "$(<log)" '^clean: '
	refute_match "$(<log)" outlived
	assert_match "$(ps -o stat= -p "$(<agent)")" '^[^Z]'
}

test_each_run_gets_the_input()
{
	load_toy error_keeps_module
	expect 0 perfaudit run --repeat 2 -- sh -c 'cat >>seen' < <(echo a)
	assert_eq "$(sort -u seen)" a
	assert test "$(wc -l <seen)" -ge 3

	expect 1 perfaudit run --blame --json --report report.json -- \
		xargs -r perfaudit-factory < <(echo toy-tour)
	assert_frame taken_in '^toy_event_init'

	# shellcheck disable=SC2094 # that is the point
	expect 3 perfaudit run --repeat 2 -- sh -c 'echo >>seen' <seen
	assert_match "$stdout" '^inconclusive: input_differed: '
}

test_a_pid_namespace_changes_no_blame() # slow
{
	local way key

	load_toy destroy_puts_twice
	# Or the count would reach 0, and no event could be opened again.
	factory_keep toy-events target=cpu cpu=0 count=9 bits=disabled
	for way in '' --pid '--pid --mount-proc'; do
		rm -f pids
		# shellcheck disable=SC2086 # it holds several options
		run unshare --fork $way perfaudit run --blame --json \
			--report report.json -- sh -c 'read -r pid _ </proc/self/stat
				echo "$pid" >>pids; exec perfaudit-factory toy-unmap' </dev/null
		echo 1 >"$TOY"/repay
		assert_eq "$status" 1
		assert_call 'munmap 1'
		assert_eq "$(report '.findings[0].broke_at[0].comm')" perfaudit-facto
		# The command has read its pid from /proc, which may be the host's.
		key=pid
		[[ $way != --pid ]] || key=host_pid
		assert_eq "$(report ".findings[0].broke_at[0].$key")" "$(head -n 1 pids)"
	done
	factory_release
}

test_a_survivor_is_noted_in_a_pid_namespace() # slow
{
	mkfifo never
	expect 0 unshare --pid --fork perfaudit run -- bash -c \
		'read -r < <(perfaudit-factory events count=3 0<>never | grep --line-buffered ^hold)'
	assert_match "$stdout" '^note: perfaudit-facto.* outlived the command, and holds 3 events'
}

test_a_tracer_is_named_as_the_obstacle() # slow
{
	load_toy error_keeps_module
	run_blamed strace -o /dev/null perfaudit-factory toy-tour
	assert_eq "$(report '.findings[0].broke_at')" null
	assert_match "$(report '.findings[0].details[] | select(.label == "no blame").text')" \
		'^a tracer in the command'
}

test_a_waiting_32_bit_parent_is_no_suspect() # slow
{
	[[ $HOSTTYPE == x86_64 ]] || skip 'the parent is written for x86'
	as --32 -o parent.o "$TOP/tests/fixtures/parent-32.s"
	ld -m elf_i386 -o parent parent.o
	./parent /bin/true || skip 'this kernel runs no 32-bit program'
	load_toy error_keeps_module
	run_blamed ./parent "$(command -v perfaudit-factory)" toy-tour
	assert_call 'perf_event_open EINVAL 1'
}

test_the_blame_line_keeps_what_changes_the_run() # slow
{
	load_toy error_keeps_module
	: >known
	run_factory --timeout 600 --ignore-status -S known -- toy-tour
	assert_eq "$(report '.findings[0].details[-1].text')" \
		'perfaudit run --blame --ignore-status --timeout 600 --suppressions known -- perfaudit-factory toy-tour'
}
