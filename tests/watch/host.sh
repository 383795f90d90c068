# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# perfaudit watch as a command, without the module. tests/unit/ has its trends.
# kernels: host
# timeout: 60

# Grows by about 100 kB a round, under a name that is awkward everywhere.
leaky()
{
	local kept=() chunk

	printf '<&) \033[2J"' >/proc/self/comm
	printf -v chunk '%100000s' ''
	while kept+=("$chunk"); do
		sleep 0.02
	done
}
export -f leaky

has_samples()
{
	[[ -f samples.csv && $(wc -l <samples.csv) -gt $1 ]]
}

test_a_descendant_that_leaks_is_named_in_every_output()
{
	expect 1 perfaudit watch -c 20 --max anon=50K/s --csv samples.csv \
		--svg plot.svg -- bash -c 'leaky & echo $! >pid; wait'
	assert_match "$stdout" '^user memory grows by .*, most in <&\) \\x1b\[2J"\['"$(<pid)"'\]'
	assert_match "$stdout" '^budget anon=50K/s exceeded'
	assert_match "$stdout" '^not covered: inherited and leaked events'
	assert_eq "$(head -n 1 samples.csv)" \
		seconds,events,ring_bytes,descriptors,mappings,anon_bytes
	# Right after the exec, the kernel may have counted no anonymous page yet.
	assert_match "$(sed -n 2p samples.csv)" '^[0-9.]+,0,0(,[1-9][0-9]*){2},[0-9]+$'
	assert_eq "$(sed 1,2d samples.csv | grep -cE '^[0-9.]+,0,0(,[1-9][0-9]*){3}$')" 19 'later rows'
	assert_match "$(xmllint --xpath '//*[name()="text"]' plot.svg)" 'growing, \+'
	# It ends with the watch.
	wait_until eval "! ps -o stat= $(<pid) | grep -v Z"
}

test_a_name_stays_text_in_the_plot()
{
	leaky &
	wait_until grep -q '<' /proc/$!/comm
	expect 3 perfaudit watch -c 1 --pid $! --svg -
	assert_match "$(xmllint --xpath 'string(//*[name()="text"])' - <<<"$stdout")" \
		'^<&\) \\x1b\[2J"\['
}

test_an_idle_process_keeps_any_budget()
{
	sh -c 'kill -STOP $$' &
	wait_until grep -q stopped /proc/$!/status
	expect 0 perfaudit watch --json -c 8 -w 0 -i 10ms --max anon=0/s \
		--max fds=+0 --pid $!
	assert_eq "$(gojq -c '[.verdict, ([.parts[].trend] | unique)]' <<<"$stdout")" \
		'["within_budget",["flat"]]'
}

test_a_short_command_is_inconclusive_and_its_status_is_told()
{
	expect 3 perfaudit watch --json -w 1h -- sh -c 'echo chatter; exit 7'
	assert_eq "$(gojq -c '[.verdict, .command_status]' <<<"$stdout")" \
		'["inconclusive",7]'
	assert_eq "$stderr" chatter
	expect 3 perfaudit watch -w 1h -- sh -c 'kill -KILL $$'
	assert_match "$stdout" '^too short to judge'
	assert_match "$stdout" 'status 137$'
}

test_a_process_that_exits_or_an_interrupt_ends_it_with_a_report()
{
	local victim watcher

	for victim in target watcher; do
		rm -f samples.csv
		sleep 600 &
		local target=$!
		perfaudit watch -w 0 -i 10ms --pid "$target" --csv samples.csv >report &
		watcher=$!
		wait_until has_samples 10
		kill "${!victim}"
		assert wait "$watcher"
		assert_match "$(<report)" "\[$target\] over"
	done
}

test_a_terminal_is_refreshed()
{
	TERM=xterm script -qec 'perfaudit watch -c 6 -w 0 --pid 1' /dev/null >screen
	assert test "$(grep -c 'PART  ' screen)" -ge 3
	TERM=xterm script -qec 'perfaudit watch -qc 6 -w 0 --pid 1' /dev/null >screen
	assert_eq "$(grep -c 'PART  ' screen)" 1 tables
}

test_bad_input_is_refused_before_anything_runs()
{
	echo precious >old.csv
	expect 2 perfaudit watch --max heap=1M/s -- touch ran
	assert_match "$stderr" 'events rings fds maps anon'
	expect 2 perfaudit watch --pid 99999999
	assert_match "$stderr" 'no running process has pid 99999999'
	expect 2 perfaudit watch --pid 1 -- touch ran
	expect 2 perfaudit watch --json --csv - -- touch ran
	expect 2 perfaudit watch --csv old.csv --svg missing/plot.svg -- touch ran
	assert_match "$stderr" 'cannot write missing/plot.svg'
	expect 2 perfaudit watch --csv old.csv -- ./missing
	assert_match "$stderr" 'cannot run ./missing'
	assert_eq "$(<old.csv)" precious
	refute test -e ran
	expect 2 perfaudit watch --csv /dev/full -- sleep 600
	assert_match "$stderr" 'No space left'
	refute pgrep -g 0 -x sleep
}

test_trying_the_output_keeps_a_link_and_refuses_a_directory()
{
	mkdir directory
	expect 2 perfaudit watch --svg directory -- touch ran
	assert_match "$stderr" 'cannot write directory: Is a directory'
	refute test -e ran

	ln -s plot.svg link
	expect 2 perfaudit watch --svg link -- ./no-such-command
	assert test -L link
}
