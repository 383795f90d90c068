// SPDX-License-Identifier: GPL-2.0-only
/* Contexts and PMU contexts: lifetime, references and list lengths. */
#include "checks/finding.h"

/* A move between contexts puts before it gets, so a lock counts both ways. */
static struct reading reading_in(const struct pass *pass,
				 const struct context *context)
{
	const struct snapshot *snap = pass->snap;
	const struct task *task = snapshot_task(snap, context->tid);
	int64_t slack = context->churn + (context->locked ? UNBOUNDED : 0) +
			TALLY(pass, contexts, context)->opening;
	bool young = task && task->start_ns > snap->header.loaded_ns &&
		     snapshot_has(snap, "births");

	return (struct reading){
		.object = OBJECT_CONTEXT,
		.id = context->id,
		.record = context,
		.above = slack + context->pins,
		.below = slack,
		.unseen = !snap->header.census && !young,
	};
}

static void add_count(struct pass *pass, struct reading reading,
		      enum finding_class class, int64_t expected,
		      int64_t observed)
{
	reading.class = class;
	reading.expected = expected;
	reading.observed = observed;
	pass_add(pass, &reading);
}

static void check_context(struct pass *pass, const struct context *context)
{
	const struct tally *tally = TALLY(pass, contexts, context);
	struct reading reading = reading_in(pass, context);
	int64_t holders = (context->task_state != TASK_GONE) + tally->events +
			  tally->clones;

	add_count(pass, reading, LIST_COUNT, tally->listed, context->nr_events);
	reading.above += tally->leaving;
	if (!holders && context->refcount > 0) {
		reading.cause = "unreferenced";
		add_count(pass, reading, LEAKED_CONTEXT, 0, 1);
		return;
	}
	add_count(pass, reading, CONTEXT_REFCOUNT, holders, context->refcount);

	/* A task lets go of its context before it becomes a zombie. */
	if (context->task_state == TASK_ZOMBIE ||
	    context->task_state == TASK_REAPED) {
		reading.cause = "task-exited";
		reading.unseen = false;
		add_count(pass, reading, LEAKED_CONTEXT, 0, 1);
	}
}

/*
 * Whether a CPU's PMU context has a reference of its own. Older modules do not
 * say, so their snapshots are held to what most such contexts show.
 */
static int64_t cpu_pmu_refs(const struct pass *pass)
{
	int64_t votes = 0;

	if (known(pass->snap->header.cpu_pmu_refs))
		return pass->snap->header.cpu_pmu_refs;
	for_each(part, pass->snap->pmu_contexts) {
		int64_t own = part->refcount -
			      TALLY(pass, pmu_contexts, part)->events;

		if (part->embedded && part->type >= 0)
			votes += own > 0 ? 1 : -1;
	}
	return votes > 0;
}

static void check_pmu_context(struct pass *pass,
			      const struct pmu_context *first, int64_t own_refs)
{
	const struct snapshot *snap = pass->snap;
	const struct tally *tally = TALLY(pass, pmu_contexts, first);
	const struct context *context = snapshot_context(snap, first->context);
	int64_t holders = tally->events, refcount = 0, nr_events = 0;
	struct reading reading;

	if (!context ||
	    first != snapshot_pmu_context(snap, first->context, first->type))
		return;
	/* From Linux 6.2 to 6.4 the two clocks share a type, and so a sum. */
	for (const struct pmu_context *part = first;
	     part < snap->pmu_contexts.at + snap->pmu_contexts.count &&
	     part->context == first->context && part->type == first->type;
	     part++) {
		holders += part->embedded * own_refs;
		refcount += part->refcount;
		nr_events += part->nr_events;
	}
	reading = reading_in(pass, context);
	reading.object = OBJECT_PMU_CONTEXT;
	reading.part = first->type;
	add_count(pass, reading, LIST_COUNT, tally->listed, nr_events);
	add_count(pass, reading, PMU_CONTEXT_REFCOUNT, holders, refcount);
}

void check_contexts(struct pass *pass)
{
	int64_t own_refs = cpu_pmu_refs(pass);

	for_each(context, pass->snap->contexts)
		check_context(pass, context);
	for_each(pmu_context, pass->snap->pmu_contexts)
		check_pmu_context(pass, pmu_context, own_refs);
}

static const char *context_words(const struct context *context)
{
	if (known(context->cpu))
		return scratch("the context of CPU %d", context->cpu);
	return scratch("the context of %s",
		       task_words(context->comm, context->tid));
}

void explain_leaked_context(struct finding *finding)
{
	const struct context *context = finding->reading->record;
	bool gone = context->task_state == TASK_GONE;

	headline(finding, "%s stayed %s", counted(finding->excess, "context"),
		 gone ? "with no task, event or clone" :
			"attached to a task that has exited");
	detail(finding, "context", "%" PRId64 ", %s; refcount %" PRId64,
	       context->id, context_words(context), context->refcount);
	detail_holds(finding);
	detail(finding, "look at", "%s",
	       gone ? "a get_ctx() without its put_ctx()" :
		      "perf_event_exit_task(), and an open that races with it");
}

static void explain_pmu_context(struct finding *finding, const char *noun)
{
	const struct context *context = finding->reading->record;
	const struct pmu_context *pmu_context =
		snapshot_pmu_context(finding->snap, context->id,
				     (int)finding->reading->part);

	headline_miscount(finding,
			  scratch("PMU %s in %s", pmu_context->pmu ?: "?",
				  context_words(context)),
			  noun);
}

void explain_context_count(struct finding *finding)
{
	const struct reading *reading = finding->reading;
	const struct context *context = reading->record;
	const struct tally *tally = TALLY(finding->pass, contexts, context);
	bool list = reading->class == LIST_COUNT;
	const char *noun = list ? "listed event" : "reference";

	if (reading->object == OBJECT_PMU_CONTEXT)
		explain_pmu_context(finding, noun);
	else
		headline_miscount(finding, context_words(context), noun);

	if (list) {
		detail(finding, "look at",
		       "nr_events in list_add_event() and list_del_event()");
	} else if (reading->object == OBJECT_PMU_CONTEXT) {
		detail(finding, "look at",
		       "find_get_pmu_context() and put_pmu_ctx()");
	} else {
		detail(finding, "holders",
		       "%d for its task or CPU, %" PRId64
		       " for events, %" PRId64 " for clones",
		       context->task_state != TASK_GONE, tally->events,
		       tally->clones);
		detail(finding, "look at", "get_ctx() and put_ctx()");
	}
}
