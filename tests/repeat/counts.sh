# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run() and the factories set them
# run --repeat watches the counts of what a call reaches, and follows deferred work.
# kernels: 6.12
# kernels-full: 5.10 7.3 6.12-arm64
# timeout: 600

readonly INLINE=cred,pid,user,net,cgroup,key,mount,inode
readonly DEFERRED=vmalloc,work,interrupt

# load_borrower THING[,THING...] [PARAMETER=VALUE...]: root's cgroup is not counted.
load_borrower()
{
	defer wait_until rmdir /sys/fs/cgroup/borrower
	defer wait_until rmmod borrower_pmu
	mkdir /sys/fs/cgroup/borrower
	modprobe borrower_pmu "takes=$1" "${@:2}"
}

# borrow_repeatedly [TIMES]
borrow_repeatedly()
{
	status=0
	perfaudit run --repeat "${1:-3}" --json --report report.json -- sh -c \
		'echo >>nudge; echo 0 >/sys/fs/cgroup/borrower/cgroup.procs
		 exec perfaudit-factory use-borrower' </dev/null >/dev/null || status=$?
}

# each_run_leaves 'CLASS CAUSE COUNT'...
each_run_leaves()
{
	assert_eq "$status $(report '[.findings[] | [.class, .cause, .per_run.count] |
		map(tostring) | join(" ")] | sort | join(", ")')" \
		"1 $(printf '%s\n' "$@" | LC_ALL=C sort | paste -sd , | sed 's/,/, /g')" \
		"$(<report.json)"
}

# The daemon raises the counts that the command's calls watch, and uses the driver.
# Each run wakes it, so that it gains as much in a run on any host.
start_hoarder()
{
	mkfifo nudge
	start_daemon "${1:-zombies,sockets,directories,spaces,borrower}" every=-1 fifo=nudge
}

test_a_driver_that_gives_back_is_clean_on_a_busy_machine()
{
	load_borrower $INLINE,probe,path,$DEFERRED
	start_hoarder
	borrow_repeatedly
	assert_no_finding
}

# Linux 7.3 puts a ring's user in an RCU callback.
test_rings_are_clean_while_others_raise_their_users_count()
{
	start_hoarder sockets,zombies
	run_script --repeat 6 'echo >>nudge; exec perfaudit-factory events pages=1'
	assert_all_judged
}

test_inline_gets_are_found()
{
	local causes=(cred pid user namespace cgroup static_key mount inode)

	# Linux 6.18 stopped counting the first namespaces.
	[[ $KERNEL != 7.* ]] || unset 'causes[3]'
	load_borrower $INLINE forgets=1
	borrow_repeatedly
	causes=("${causes[@]/#/leaked-reference }")
	each_run_leaves "${causes[@]/%/ 1}"
	assert_eq "$(report '[.findings[] | .broke_at[0].syscall, .module] | unique | join(" ")')" \
		'borrower_pmu perf_event_open'
}

# RCU's callbacks put it too, in the middle of each call that leaks it.
test_a_count_that_others_raise_too_is_found_after_an_older_leak()
{
	load_borrower cred,user,work,callback forgets=1
	factory_finish use-borrower
	start_hoarder
	borrow_repeatedly 6
	each_run_leaves 'leaked-reference cred 1' 'leaked-reference user 1' \
		'leaked-memory kmalloc 1'
}

test_a_probe_that_stays_on_a_tracepoint_is_found()
{
	load_borrower probe forgets=1
	factory_finish use-borrower
	start_hoarder sockets,directories,spaces
	borrow_repeatedly
	each_run_leaves 'leaked-reference tracepoint 1'
	assert_eq "$(report '.findings[0].name')" sched_process_hang
}

test_a_put_too_many_is_found()
{
	load_borrower user puts_twice=1
	borrow_repeatedly
	each_run_leaves 'extra-put user -1'
	assert_eq "$(report '.findings[0].broke_at[0].hook')" release
}

test_a_put_too_many_is_found_on_a_busy_machine_after_an_older_one() # slow
{
	load_borrower user puts_twice=1
	factory_finish use-borrower
	start_hoarder sockets,directories,spaces
	borrow_repeatedly
	each_run_leaves 'extra-put user -1'
}

test_deferred_memory_is_found_with_its_size_and_a_path_once()
{
	local area=('leaked-memory vmalloc 1')

	# Debian's 5.10 has a copy of the probed allocator in each of its callers.
	[[ $KERNEL != 5.10 ]] || area=('leaked-memory page 16' 'leaked-memory kmalloc 2')
	load_borrower path,$DEFERRED forgets=1
	borrow_repeatedly
	each_run_leaves 'leaked-reference path 1' "${area[@]}" \
		'leaked-memory kmalloc 1' 'leaked-memory kmalloc 1'
	assert_eq "$(report '[.findings[] | select(.class == "leaked-memory" and .per_run.count != 2) |
		"\(.per_run.bytes) \(.broke_at[0].hook)"] | sort | join(", ")')" \
		'192 open, 65536 open, 96 callback' "$(<report.json)"
}

test_too_many_stacks_are_inconclusive()
{
	load_borrower stacks
	borrow_repeatedly 1
	assert_inconclusive_for trace_sites
}

small_pages_kb()
{
	awk '$1 == "DirectMap4k:" { print $2 }' /proc/meminfo
}

test_a_page_table_that_the_kernel_keeps_is_no_leak() # slow
{
	local before

	load_borrower page_table
	before=$(small_pages_kb)
	borrow_repeatedly
	assert_all_judged
	assert test $(($(small_pages_kb) - before)) -ge $((3 * 2048))
}
