// SPDX-License-Identifier: GPL-2.0-only
/* Modules, tasks and cgroups that perf pinned are released with the event. */
#include <sys/param.h>

#include "checks/finding.h"

/* One reference that a listed event or context has on something else. */
struct pin {
	enum what what;
	int64_t id;
};

struct pins {
	struct pin *at;
	size_t count, capacity;
};

static int compare_pins(const void *left, const void *right)
{
	const struct pin *a = left, *b = right;

	return compare_numbers(a->what, b->what) ?:
						   compare_numbers(a->id, b->id);
}

static void add_pin(struct pins *pins, enum what what, int64_t id)
{
	*array_add(*pins) = (struct pin){ what, id };
}

static void gather_pins(const struct snapshot *snap, struct pins *pins)
{
	for_each(event, snap->events) {
		if (event->module)
			add_pin(pins, WHAT_MODULE, id_of_name(event->module));
		if (event->target_state == TASK_REAPED)
			add_pin(pins, WHAT_TASK, event->target_tid);
		if (known(event->cgroup_id))
			add_pin(pins, WHAT_CGROUP, event->cgroup_id);
	}
	for_each(context, snap->contexts) {
		if (context->task_state == TASK_REAPED)
			add_pin(pins, WHAT_TASK, context->tid);
	}
	array_sort(*pins, compare_pins);
}

static size_t pins_before(const struct pins *pins, enum what what, int64_t id)
{
	const struct pin key = { what, id };
	size_t low = 0, high = pins->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_pins(&pins->at[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#define STRAYS_BEYOND_CHANCE 3

/* A driver may hold its own module from event_init() until destroy(). */
static int64_t held_by_driver(const struct borrowed *module, int64_t events)
{
	int64_t most = events *
		       (known(module->event_refs) ? module->event_refs : 1);
	int64_t stray = or_zero(module->stray_refs);

	return stray < 0 ? 0 : MIN(stray, most);
}

/*
 * Anybody may hold a module, so a surplus is perf's only as far as it arose in
 * perf's own calls while nobody else's count moved. Where there are other
 * holders, one of them may have come during such a call.
 */
static void judge_module(struct pass *pass, const struct borrowed *module,
			 struct reading *reading)
{
	int64_t held = held_by_driver(module, reading->expected);
	int64_t surplus = module->refs - reading->expected - held;
	int64_t stray = or_zero(module->stray_refs) - held;
	bool suspect = stray > 0 && !module->foreign_refs &&
		       surplus + module->churn >= stray;
	bool evident = surplus == stray ||
		       (surplus > stray && stray >= STRAYS_BEYOND_CHANCE);

	reading->class = MODULE_REFCOUNT;
	reading->object = OBJECT_MODULE;
	reading->above += module->churn * or_zero(module->event_refs);
	if (suspect && (evident || module->churn)) {
		reading->expected = module->refs - stray;
		reading->above += evident ? 0 : stray;
	} else {
		reading->tolerance = UNBOUNDED;
		pass->foreign_references += stray > 0 && surplus > 0;
	}
	pass->older_references +=
		!module->churn &&
		surplus > MAX(stray, 0) + MAX(module->foreign_refs, 0);
	/* What is not perf's now may prove so: strays are booked after calls. */
	if (module->churn && surplus > reading_excess(reading))
		reading->below += surplus - reading_excess(reading);
	else if (stray > 0 && !reading_excess(reading))
		reading->below += stray;
}

/* Older modules do not say. A task that made the call did nothing else then. */
static int64_t sure_refs(const struct borrowed *task)
{
	if (known(task->sure_refs))
		return task->sure_refs;
	return task->pid == task->id ? task->stray_refs : 0;
}

/* While it has any other holder, the stray references may be theirs. */
static bool judge_task(struct pass *pass, const struct borrowed *task,
		       struct reading *reading)
{
	int64_t surplus = task->refs - reading->expected;

	reading->class = LEAKED_TASK;
	reading->object = OBJECT_TASK;
	if (!task->released || task->stray_refs <= 0)
		return false;
	if (sure_refs(task) <= 0) {
		pass->foreign_references += surplus > 0;
		return false;
	}
	if (surplus > task->stray_refs)
		reading->above = UNBOUNDED;
	/* A listed event may have let go since. */
	if (surplus < task->stray_refs) {
		reading->expected = task->refs;
		reading->below += task->stray_refs;
	}
	return true;
}

static bool judge_cgroup(const struct pass *pass, const struct borrowed *cgroup,
			 struct reading *reading)
{
	reading->class = LEAKED_CGROUP;
	reading->object = OBJECT_CGROUP;
	reading->unseen = !pass->snap->header.census;
	return cgroup->released &&
	       cgroup->refs + cgroup->churn > reading->expected;
}

void check_borrowed(struct pass *pass)
{
	const struct feature *counted_modules =
		snapshot_feature(pass->snap, "module_references");
	struct pins pins = { 0 };

	if (pass->snap->borrowed.count)
		gather_pins(pass->snap, &pins);
	for_each(item, pass->snap->borrowed) {
		int64_t id = item->what == WHAT_MODULE ?
				     id_of_name(item->name) :
				     item->id;
		struct reading reading = {
			.id = id,
			.record = item,
			.expected =
				(int64_t)(pins_before(&pins, item->what,
						      id + 1) -
					  pins_before(&pins, item->what, id)),
			.observed = item->refs,
			.above = item->churn,
			.below = item->churn,
		};

		if (item->what == WHAT_MODULE) {
			/* Without CONFIG_MODULE_UNLOAD nothing is counted. */
			if (counted_modules && !counted_modules->available)
				continue;
			judge_module(pass, item, &reading);
			pass_add(pass, &reading);
		} else if (item->what == WHAT_TASK ?
				   judge_task(pass, item, &reading) :
				   item->what == WHAT_CGROUP &&
					   judge_cgroup(pass, item, &reading)) {
			pass_add(pass, &reading);
		}
	}
	free(pins.at);
}

static void detail_first_call(struct finding *finding, const char *label)
{
	const struct borrowed *item = finding->reading->record;

	if (known(item->pid))
		detail(finding, label, "%s%s",
		       task_words(item->comm, item->pid),
		       age_words(item->age_ms));
}

void explain_module_refcount(struct finding *finding)
{
	headline_miscount(finding,
			  scratch("module %s", finding->subject->name ?: "?"),
			  "reference");
	detail_first_call(finding, "broke at");
	detail(finding, "look at",
	       "module_put() in perf_try_init_event() and when an event is freed; the module %s",
	       finding->excess > 0 ? "cannot be unloaded" :
				     "can be unloaded under its events");
}

void explain_leaked_borrowed(struct finding *finding)
{
	const struct borrowed *item = finding->reading->record;
	bool task = item->what == WHAT_TASK;

	headline(finding, "%s stayed, held by %s that no event explains",
		 counted((int64_t)finding->count,
			 task ? "reaped task" : "removed cgroup"),
		 counted(finding->excess, "reference"));
	detail(finding, task ? "task" : "cgroup", "%s",
	       task	  ? task_words(item->name, item->id) :
	       item->name ?:
			    "?");
	detail_first_call(finding, "opened by");
	if (task)
		detail_holds(finding);
	detail(finding, "look at", "%s",
	       task ? "put_task_struct() in perf_event_open() and when an event is freed" :
		      "css_put() in perf_cgroup_connect() and perf_detach_cgroup()");
}
