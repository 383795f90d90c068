// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the events that no task leads to and whose birth was not seen: those
 * that leaked before the module was loaded, above all.
 */
#include <linux/memory_hotplug.h>
#include <linux/mm.h>

#include "compat/layout.h"
#include "compat/sample.h"
#include "walk/walk.h"

#define PAGES_PER_STEP 1024
#define PMUS_PER_PAGE (PAGE_SIZE / sizeof(void *))
#define MAX_RESTARTS 64

/*
 * The cache is merged with others and its pages hold freed objects too, so
 * this only proposes addresses. pa_event_visit() accepts live events alone.
 */
static void search_page(struct pa_capture *capture, const void *page)
{
	const void *const *words = (const void *const *)capture->scratch;
	size_t i;

	if (!pa_peek_bytes(capture->scratch, page, PAGE_SIZE))
		return;
	for (i = 0; i < PAGE_SIZE / sizeof(*words); i++)
		if (words[i] == pa_sample.signature)
			pa_event_visit(page + i * sizeof(*words) -
					       offsetof(struct perf_event,
							PA_EVENT_SIGNATURE),
				       0);
}

static bool search_node(struct pa_capture *capture, int node)
{
	unsigned long pfn, end = node_end_pfn(node);
	struct page *page;

	for (pfn = node_start_pfn(node); pfn < end; pfn++) {
		if (pfn % PAGES_PER_STEP == 0 && !pa_breathe(capture->pool))
			return false;
		page = pfn_to_online_page(pfn);
		if (!page || !PageSlab(compound_head(page)) ||
		    pa_slab_cache(compound_head(page)) != pa_sample.cache)
			continue;
		search_page(capture, page_address(page));
		if (!pa_breathe(capture->pool))
			return false;
	}
	return true;
}

static bool search_slabs(struct pa_capture *capture)
{
	int node;

	/* With tags in pointers, an object's address cannot be worked out. */
	if (IS_ENABLED(CONFIG_KASAN_SW_TAGS) ||
	    IS_ENABLED(CONFIG_KASAN_HW_TAGS))
		return false;
	for_each_online_node(node)
		if (!search_node(capture, node))
			return false;
	return true;
}

struct pmus {
	const struct pmu **list;
	size_t count;
};

static void collect_pmu(const struct pmu *pmu, void *data)
{
	struct pmus *pmus = data;

	if (pmus->count < PMUS_PER_PAGE)
		pmus->list[pmus->count] = pmu;
	pmus->count++;
}

/* A walk breaks off where an event leaves the list under it, and starts over. */
static bool walk_pmu_lists(struct pa_capture *capture)
{
	struct pmus pmus = { (const struct pmu **)capture->scratch };
	int restarts = 0;
	size_t i = 0;

	pa_visit_pmus(collect_pmu, &pmus);
	if (pmus.count > PMUS_PER_PAGE)
		return false;
	while (i < pmus.count && restarts < MAX_RESTARTS) {
		if (pa_walk_list(capture, pa_pmu_events(pmus.list[i]),
				 PA_PMU_EVENTS_NODE))
			i++;
		else
			restarts++;
	}
	return i == pmus.count;
}

/* Returns whether the ledger now has every installed event. */
bool pa_walk_census(struct pa_capture *capture)
{
	if (!pa_sample.signature)
		return false;
	return (PA_PMU_LISTS_EVENTS && walk_pmu_lists(capture)) ||
	       search_slabs(capture);
}
