# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# kernels:
# kernels-full: museum
# vm: --append museum=error-paths
#
# The bugs that the hunt has found. Each factory says what the kernel lost by its
# own figures, so a kernel with the fix must be clean.

# leaks FACTORY 'SYSCALL [ERRNO] [TIMES]' FUNCTION
leaks()
{
	factory_finish "$1"
	run perfaudit run --repeat 3 --json --report report.json -- \
		perfaudit-factory "$1" </dev/null
	((f_lost)) || { assert_no_finding; return; }
	assert_call "$2"
	assert_frame taken_in "^$3"
}

test_inherit_program()
{
	leaks inherit-program 'clone ENOENT' perf_event_alloc
}

test_deep_cgroup()
{
	factory_finish deep-cgroup
	run perfaudit run --repeat 3 --json --report report.json -- \
		perfaudit-factory deep-cgroup </dev/null
	((f_lost)) || { assert_no_finding; return; }
	assert_eq "$(report '.findings[] | select(.cause == "cgroup") |
		"\(.per_run.count) \(.broke_at[0] | "\(.syscall) \(.error)")"')" \
		'1 perf_event_open ENOMEM' "$(<report.json)"
}

test_aux_array()
{
	leaks aux-array 'mmap ENOMEM 3' rb_alloc_aux
}
