# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# Events, BPF programs and maps that only hold each other.
# kernels: 6.12
# kernels-full: 5.10 7.3

cycles_are_gone()
{
	! grep -q '"record":"holder".*"bpf_name":"cycle"' "$DEBUGFS/counts"
}

break_cycles()
{
	perfaudit-factory break-bpf-cycles
	wait_until cycles_are_gone
}

setup()
{
	# Linux 5.10 charges BPF objects to this limit.
	ulimit -l unlimited
	defer break_cycles
}

# skipping FUNCTION FACTORY...: the kernel forgets one call of it meanwhile.
skipping()
{
	echo "1 $1" >"$SKIP"
	factory_start "${@:2}"
	assert_eq "$(<"$SKIP")" 0 'skips left'
	echo 0 >"$SKIP"
}

findings()
{
	gojq -r '.findings[] | "\(.class) \(.cause) \(.ids | join(" "))"' <<<"$stdout"
}

test_cycles_of_every_shape_are_found()
{
	local kernels programs

	skipping perf_event_fd_array_release bpf-cycles preserve=0
	kernels=$f_ids
	factory_stop
	skipping prog_array_map_clear bpf-cycles shapes=direct,trace,bystander,array,hash,tail
	programs=$f_ids
	expect 1 perfaudit check --json
	assert_eq "$(findings)" \
		"leaked-event cycle $kernels"$'\n'"leaked-event preserved-cycle $programs"
	assert_match "$stdout" \
		"map [0-9]+ \(cycle\), held by program [0-9]+ \(user\), held by event $kernels\""
	expect 0 perfaudit show "$kernels"
	assert_match "$stdout" 'holder +leaked BPF map'
	break_cycles
	assert_clean
}

test_any_holder_outside_makes_it_no_finding()
{
	defer rm -f /sys/fs/bpf/cycle
	factory_start held-bpf-cycles pinned=/sys/fs/bpf/cycle
	assert_clean
}

test_cycles_are_found_once_their_holders_go() # slow
{
	local ids

	defer rm -f /sys/fs/bpf/cycle
	factory_start held-bpf-cycles pinned=/sys/fs/bpf/cycle
	ids=$f_ids
	factory_stop
	rm /sys/fs/bpf/cycle
	# shellcheck disable=SC2317 # wait_until calls it
	all_are_found()
	{
		run perfaudit check --json
		[[ $(findings) == "leaked-event preserved-cycle $ids" ]]
	}
	# The kernel frees a ring of io_uring, and what a pin held, some time later.
	wait_until all_are_found
}

test_run_finds_a_new_cycle_on_a_busy_machine_with_an_older_one()
{
	factory_start bpf-cycles comm=older
	factory_start passing-bpf-cycles
	expect 1 perfaudit run --json --report report.json -- \
		perfaudit-factory bpf-cycles shapes=hash comm=newer </dev/null
	assert_eq "$(gojq -c '[.findings[] | [.cause, .comm, .count]]' report.json)" \
		'[["preserved-cycle","newer",1]]'
}

test_cycles_in_teardown_are_no_finding() # slow
{
	local i

	factory_start passing-bpf-cycles
	start_load
	for ((i = 0; i < 20; i++)); do
		expect 0 perfaudit check
	done
	stop_load
}

test_blame_names_the_close_that_lost_the_cycle() # slow
{
	expect 1 perfaudit run --blame --json --report report.json -- \
		perfaudit-factory bpf-cycles </dev/null
	assert_eq "$(gojq -r '.findings[0].broke_at[0].syscall' report.json)" close
}
