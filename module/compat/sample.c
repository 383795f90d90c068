// SPDX-License-Identifier: GPL-2.0-only
/* Learns from one event of our own where the PMUs and CPU contexts are. */
#include <linux/device.h>
#include <linux/mm.h>

#include "compat/layout.h"
#include "compat/sample.h"
#include "compat/symbols.h"

#define MAX_PMUS 4096

struct pa_sample pa_sample;

/* Creates a disabled dummy counter, looks at it, and releases it again. */
void pa_sample_take(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	int cpu = cpumask_first(cpu_online_mask);
	struct perf_event *event;
	unsigned long base;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event)) {
		pr_warn(KBUILD_MODNAME
			": no census and no audit of modules, since a test counter failed with %pe; reload to try again\n",
			event);
		return;
	}

	/* Adding this CPU's offset to any address tells what that offset is. */
	base = (unsigned long)event->ctx;
	base -= (unsigned long)per_cpu_ptr((char __percpu *)base, cpu) - base;
	pa_sample.contexts = (struct perf_event_context __percpu *)base;
	pa_sample.signature = event->PA_EVENT_SIGNATURE;
	pa_sample.cache = pa_slab_cache(virt_to_head_page(event));
	pa_sample.pmu = event->pmu;
	pa_sample.time_ns = ktime_get_ns();
	WRITE_ONCE(pa_sample.id, event->id);
	perf_event_release_kernel(event);
}

/* One node of the ring of PMUs is the list's head, and no PMU. */
static bool is_pmu(const struct pmu *pmu)
{
	const struct device *device = pa_peek(pmu->dev);

	return pa_peek(device->driver_data) == pmu ||
	       pa_function_ends_with(pa_peek(pmu->event_init), "event_init");
}

/* Calls @visit under RCU, which unregistering a PMU waits for. */
void pa_visit_pmus(void (*visit)(const struct pmu *pmu, void *data), void *data)
{
	const struct pmu *pmu = pa_sample.pmu;
	int i;

	rcu_read_lock();
	for (i = 0; pmu && i < MAX_PMUS; i++) {
		if (!i || is_pmu(pmu))
			visit(pmu, data);
		pmu = list_entry(pa_peek(pmu->entry.next), struct pmu, entry);
		if (pmu == pa_sample.pmu)
			break;
	}
	rcu_read_unlock();
}

struct pmus {
	const struct pmu **list;
	size_t size, count;
};

static void collect_pmu(const struct pmu *pmu, void *data)
{
	struct pmus *pmus = data;

	if (pmus->count < pmus->size)
		pmus->list[pmus->count] = pmu;
	pmus->count++;
}

/* Returns how many there are, even if more than fit. They are to be peeked at. */
size_t pa_list_pmus(const struct pmu **list, size_t size)
{
	struct pmus pmus = { list, size };

	pa_visit_pmus(collect_pmu, &pmus);
	return pmus.count;
}

/* The context of @pmu on @cpu, or NULL if it shares the software PMU's. */
const struct perf_event_context *pa_cpu_context(const struct pmu *pmu, int cpu)
{
	if (pmu == pa_sample.pmu)
		return per_cpu_ptr(pa_sample.contexts, cpu);
#ifndef HAVE_PMU_CONTEXTS
	if (pa_peek(pmu->task_ctx_nr) != perf_sw_context)
		return &per_cpu_ptr(pa_peek(pmu->pmu_cpu_context), cpu)->ctx;
#endif
	return NULL;
}
