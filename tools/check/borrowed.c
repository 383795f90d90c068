// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rules: modules, tasks and cgroups that perf pinned are released with the event.
 * Anybody may hold those, so a surplus is perf's only if it is "stray": if it
 * arose during perf's own calls.
 */
#include <sys/param.h>

#include "check/rule.h"

/* Where a module has other holders, one may have come during such a call. */
#define STRAYS_BEYOND_CHANCE 3

/* A driver may hold its own module from event_init() until destroy(). */
static int64_t held_by_driver(const struct borrowed *module, int64_t events)
{
	int64_t each = known(module->event_refs) ? module->event_refs : 1;

	return MIN(MAX(or_zero(module->stray_refs), 0), events * each);
}

/* perf_try_init_event() takes one per event, and _free_event() puts it. */
static struct expectation module_refs(const struct borrowed *module)
{
	int64_t events = module->tally.events;
	int64_t held = held_by_driver(module, events);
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
	return refs;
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
	  .noun = "reference",
	  .look_at = "module_put() in perf_try_init_event() and when an event is freed",
	  .if_high = "the module cannot be unloaded",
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
