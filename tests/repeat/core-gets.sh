# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# The watched counts that only the kernel's own calls reach, and no driver.
# kernels:
# kernels-full: 6.12 7.3
# timeout: 600

readonly EXTRA_GET=$FIXTURE/parameters/extra_get

# leaks_one CAUSE SCRIPT
leaks_one()
{
	run_script --repeat 3 "$2"
	assert_eq "$status $(report '.findings[] | select(.class == "leaked-reference") |
		"\(.cause) \(.per_run.count)"')" "1 $1 1" "$(<report.json)"
}

# is_found_only_if_planted 'CAUSE [ADDRESS]' SCRIPT: the last run has the earlier
# one's leaks and a daemon beside it.
is_found_only_if_planted()
{
	run_script --repeat 3 "$2"
	assert_no_finding
	defer write_file "$EXTRA_GET" 0
	echo "$1" >"$EXTRA_GET"
	leaks_one "${1% *}" "$2"
	start_daemon sockets,spaces
	leaks_one "${1% *}" "$2"
}

test_a_reference_on_an_event_array()
{
	is_found_only_if_planted bpf_map 'exec perfaudit-factory held-by-bpf-array'
}

# Each run ends the process that the last one left, so no event ends in its own run.
test_a_reference_for_an_event_that_ends_in_the_next_run()
{
	mkfifo never
	# shellcheck disable=SC2016 # for the inner shell
	is_found_only_if_planted bpf_map '[[ ! -s pid ]] || kill "$(<pid)"
		exec 3< <(exec perfaudit-factory held-by-bpf-array 0<>never)
		echo $! >pid
		grep -q ^hold <&3'
}

test_a_reference_on_a_link()
{
	is_found_only_if_planted bpf_link 'exec perfaudit-factory held-by-bpf-link'
}

test_a_pmus_type_number()
{
	is_found_only_if_planted "pmu_type $(awk '$3 == "pmu_idr" { print $1 }' /proc/kallsyms)" \
		'modprobe keeper_pmu && rmmod keeper_pmu'
}
