# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each pinned kernel of tools/vm/kernels still differs in what it is kept for.
# kernels: host
# timeout: 600

# member KERNEL NAME: its declaration in the kernel's perf_event.h.
member()
{
	local tree

	tree=$("$TOP/tools/vm/kernel-tree" "$1")
	sed -n "/[[:space:]*]$2;/p" "$tree"/../*/include/linux/perf_event.h
}

# 4eabf533fb18 made each CPU's PMU context an allocation, with one more reference.
test_one_kernel_has_its_cpu_pmu_contexts_in_per_cpu_memory()
{
	assert_match "$(member 6.12-trixie cpu_pmu_context)" '^[^*]*\*[^*]*$'
	assert_match "$(member 7.3 cpu_pmu_context)" '\*.*\*'
}

# There a pending sigtrap holds no reference on its event.
test_one_kernel_waits_for_pending_task_work()
{
	assert_match "$(member 6.1-release pending_work_wait)" 'struct rcuwait'
}
