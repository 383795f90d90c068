// SPDX-License-Identifier: GPL-2.0-only
/* Adds up what the CPUs have counted. */
#include "ledger/totals.h"

DEFINE_PER_CPU(struct pa_totals, pa_totals);

int pa_counted(int count)
{
	int cpu, sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(pa_totals, cpu).counted[count]);
	return sum;
}

struct pa_updates pa_updates(void)
{
	struct pa_updates sum = {};
	int cpu;

	for_each_possible_cpu(cpu)
		sum.ended += READ_ONCE(per_cpu(pa_totals, cpu).updates.ended);
	/*
	 * All that these updates did is visible from here on, and an update whose
	 * work the caller saw counts as begun.
	 */
	smp_rmb();
	for_each_possible_cpu(cpu)
		sum.begun += READ_ONCE(per_cpu(pa_totals, cpu).updates.begun);
	return sum;
}
