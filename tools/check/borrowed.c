// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rules: modules, tasks and cgroups that perf pinned are released with the event.
 * Anybody may hold those, so a surplus is perf's only if it is "stray": if it
 * arose during perf's own calls.
 */
#include <sys/param.h>

#include "check/drivers.h"

/* Where a module has other holders, one may have come during such a call. */
#define STRAYS_BEYOND_CHANCE 3

/* A driver may hold its own module from event_init() until destroy(). */
static int64_t held_by_driver(const struct borrowed *module, int64_t events)
{
	int64_t each = known(module->event_refs) ? module->event_refs : 1;
	int64_t stray = or_zero(module->stray_refs) -
			MAX(module->failed_refs, 0);

	return MIN(MAX(stray, 0), events * each);
}

/* perf_try_init_event() takes one per event, and _free_event() puts it. */
static struct expectation module_refs(const struct borrowed *module)
{
	int64_t events = module->unowned ? 0 : module->tally.events;
	int64_t held = held_by_driver(module, module->tally.events);
	int64_t surplus = module->refs - events - held;
	int64_t stray = or_zero(module->stray_refs) - held, ours;
	bool possible = stray > 0 && !module->foreign_refs &&
			surplus + module->churn >= stray;
	bool certain = surplus == stray ||
		       (surplus > stray && stray >= STRAYS_BEYOND_CHANCE);
	struct expectation refs = { .above = module->churn *
					     or_zero(module->event_refs) };

	if (possible && (certain || module->churn)) {
		ours = stray;
		refs.count = module->refs - stray;
		refs.above += certain ? 0 : stray;
	} else {
		ours = MIN(module->refs - events, 0);
		refs.count = events;
		refs.tolerance = UNBOUNDED;
		refs.gap = stray > 0 && surplus > 0 ? GAP_FOREIGN_REFERENCES :
						      NO_GAP;
	}
	if (!refs.gap && !module->churn &&
	    surplus > MAX(stray, 0) + MAX(module->foreign_refs, 0))
		refs.gap = GAP_BEFORE_LOAD;
	/* Strays are booked when calls end, so more may yet turn out to be ours. */
	if (module->churn && surplus > ours)
		refs.below = surplus - ours;
	else if (stray > 0 && !ours)
		refs.below = stray;
	/* The live events need not be the ones that took them. */
	refs.below += held;
	return refs;
}

/* The core takes one reference per event, so any more at a birth are the driver's. */
static const char *module_advice(const struct finding *finding)
{
	const struct borrowed *module = finding->reading->record;
	const struct pmu *pmu =
		find_pmu(finding->snap,
			 driver_of(finding->snap, finding->reading).pmu);
	const char *init = pmu && pmu->init ? pmu->init : "event_init";

	if (finding->excess < 0)
		return "a module_put() too many, in the driver's event->destroy or the core";
	if (module->failed_refs > 0)
		return scratch("the error paths of %s(), and module_put() in perf_try_init_event()",
			       init);
	if (module->event_refs > 0)
		return scratch("%s(), which takes the module; its event->destroy must put it",
			       init);
	return "module_put() in perf_try_init_event() and when an event is freed";
}

static void explain_module(struct finding *finding)
{
	const struct borrowed *module = finding->reading->record;

	headline_miscount(finding);
	/* What a driver takes for each event, no process is to blame for. */
	if (module->event_refs > 0 && module->failed_refs <= 0) {
		json_put(finding->json, "pid", NULL);
		json_put(finding->json, "comm", NULL);
	} else if (known(module->pid)) {
		detail(finding, "caller", "%s%s",
		       task_words(module->comm, module->pid),
		       age_words(module->age_ms));
	}
	detail(finding, "look at", "%s; %s", module_advice(finding),
	       finding->excess > 0 ?
		       "the module cannot be unloaded" :
		       "the module can be unloaded under its events");
}

/* A PMU that does not name its module leaves it to the driver to pin that. */
static struct expectation module_is_pinned(const struct borrowed *module)
{
	return module->unowned && !module->refs ?
		       exactly(module->tally.events) :
		       NOT_APPLICABLE;
}

static void explain_unpinned(struct finding *finding)
{
	headline(finding, "module %s has %s, and no reference",
		 finding->subject->name ?: "?",
		 counted(finding->reading->expected, "event"));
}

/* Older modules do not say. A task that made the call did nothing else then. */
static int64_t sure_refs(const struct borrowed *task)
{
	if (known(task->sure_refs))
		return task->sure_refs;
	return task->pid == task->id ? task->stray_refs : 0;
}

/*
 * perf_event_open(), perf_event_alloc() and alloc_perf_context() each take one;
 * the call's end, _free_event() and put_ctx() put them.
 */
static struct expectation task_refs(const struct borrowed *task)
{
	int64_t pins = task->tally.events, surplus = task->refs - pins;

	if (!task->released || task->stray_refs <= 0)
		return NOT_APPLICABLE;
	if (sure_refs(task) <= 0)
		return (struct expectation){
			ABSENT,
			.gap = surplus > 0 ? GAP_FOREIGN_REFERENCES : NO_GAP
		};
	/* A listed event may have let go since. */
	if (surplus < task->stray_refs)
		return (struct expectation){ task->refs,
					     .below = task->stray_refs };
	/* While it has any other holder, the stray references may be theirs. */
	return (struct expectation){ pins, .above = surplus > task->stray_refs ?
							    UNBOUNDED :
							    0 };
}

/* perf_cgroup_connect() takes one per event, and perf_detach_cgroup() puts it. */
static struct expectation cgroup_refs(const struct borrowed *cgroup)
{
	int64_t pins = cgroup->tally.events;

	if (!cgroup->released || cgroup->refs + cgroup->churn <= pins)
		return NOT_APPLICABLE;
	return (struct expectation){ pins, .unseen = true };
}

/* clang-format off */
const struct rule borrowed_rules[] = {
	{ MODULE_REFCOUNT, OBJECT_MODULE, "refs", .borrowed = module_refs,
	  .noun = "reference", .explain = explain_module },
	{ MODULE_REFCOUNT, OBJECT_MODULE, "refs", .borrowed = module_is_pinned,
	  .cause = "no-owner", .noun = "reference", .explain = explain_unpinned,
	  .look_at = "the driver's struct pmu, which needs .module = THIS_MODULE",
	  .if_low = "the module can be unloaded under its events" },
	{ LEAKED_TASK, OBJECT_TASK, "refs", .borrowed = task_refs,
	  .noun = "reaped task", .fate = "stayed, with references that no event explains",
	  .look_at = "put_task_struct() in perf_event_open() and when an event is freed" },
	{ LEAKED_CGROUP, OBJECT_CGROUP, "refs", .borrowed = cgroup_refs,
	  .noun = "removed cgroup", .fate = "stayed, with references that no event explains",
	  .look_at = "css_put() in perf_cgroup_connect() and perf_detach_cgroup()" },
	{ 0 }
};

/* clang-format on */
