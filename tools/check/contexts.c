// SPDX-License-Identifier: GPL-2.0-only
/* Rules: the lifetime, references and lists of contexts and PMU contexts. */
#include "check/rules.h"

static int64_t context_holders(const struct pass *pass,
			       const struct context *ctx)
{
	const struct tally *tally = TALLY(pass, contexts, ctx);

	return (ctx->task_state != TASK_GONE) + tally->events + tally->clones;
}

/* get_ctx() and put_ctx(): one for the task or CPU, one per event, one per clone. */
static struct expectation context_refcount(const struct pass *pass,
					   const struct context *ctx)
{
	int64_t holders = context_holders(pass, ctx);

	return (struct expectation){
		.count = holders || ctx->refcount <= 0 ? holders : ABSENT,
		.above = TALLY(pass, contexts, ctx)->leaving,
	};
}

/* The last put_ctx() frees what alloc_perf_context() made. */
static struct expectation context_is_held(const struct pass *pass,
					  const struct context *ctx)
{
	return (struct expectation){
		.count = context_holders(pass, ctx) || ctx->refcount <= 0 ?
				 ABSENT :
				 0,
		.above = TALLY(pass, contexts, ctx)->leaving,
	};
}

/* find_get_context() attaches it, and perf_event_exit_task() detaches it. */
static struct expectation context_ends_with_task(const struct pass *pass,
						 const struct context *ctx)
{
	return leaked_if(ctx->task_state == TASK_ZOMBIE ||
			 ctx->task_state == TASK_REAPED);
}

/* list_add_event() and list_del_event(): one per listed event. */
static struct expectation context_events(const struct pass *pass,
					 const struct context *ctx)
{
	return exactly(count_listed(pass, ctx, NULL));
}

/* list_add_event() and list_del_event(): one per listed event with the bit. */
static struct expectation context_stat_events(const struct pass *pass,
					      const struct context *ctx)
{
	return exactly(count_listed(pass, ctx, "inherit_stat"));
}

/*
 * From Linux 6.2 to 6.4 the two clocks have one type, so their events cannot be
 * told apart. The first of such a pair is judged on the sum of both.
 */
static const struct pmu_context *twin_of(const struct pass *pass,
					 const struct pmu_context *epc)
{
	const struct snapshot *snap = pass->snap;
	const struct pmu_context *next = epc + 1;

	if (next == snap->pmu_contexts.at + snap->pmu_contexts.count ||
	    next->context != epc->context || next->type != epc->type)
		return NULL;
	return next;
}

/*
 * find_get_pmu_context() and put_pmu_ctx(): one per event. Since 4eabf533fb18 a
 * CPU's has one more, until perf_pmu_unregister().
 */
static struct expectation pmu_context_refcount(const struct pass *pass,
					       const struct pmu_context *epc)
{
	const struct pmu_context *twin = twin_of(pass, epc);
	int64_t own = epc->embedded ? pass->tallies->cpu_pmu_refs : 0;

	return exactly(TALLY(pass, pmu_contexts, epc)->events + own +
		       (twin ? own - twin->refcount : 0));
}

/* list_add_event() and list_del_event(): one per listed event of that PMU. */
static struct expectation pmu_context_events(const struct pass *pass,
					     const struct pmu_context *epc)
{
	const struct pmu_context *twin = twin_of(pass, epc);

	return exactly(TALLY(pass, pmu_contexts, epc)->listed -
		       (twin ? twin->nr_events : 0));
}

/* clang-format off */
const struct rule context_rules[] = {
	{ LEAKED_CONTEXT, OBJECT_CONTEXT, .context = context_is_held,
	  .cause = "unreferenced", .noun = "context",
	  .fate = "stayed with no task, event or clone",
	  .look_at = "a get_ctx() without its put_ctx()" },
	{ LEAKED_CONTEXT, OBJECT_CONTEXT, .context = context_ends_with_task,
	  .cause = "task-exited", .noun = "context",
	  .fate = "stayed attached to a task that has exited",
	  .look_at = "perf_event_exit_task(), and an open that races with it" },
	{ CONTEXT_REFCOUNT, OBJECT_CONTEXT, "refcount", .context = context_refcount,
	  .noun = "reference", .look_at = "get_ctx() and put_ctx()" },
	{ LIST_COUNT, OBJECT_CONTEXT, "nr_events", .context = context_events,
	  .noun = "listed event", .look_at = "list_add_event() and list_del_event()" },
	{ LIST_COUNT, OBJECT_CONTEXT, "nr_stat", .context = context_stat_events,
	  .cause = "nr_stat", .noun = "event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ PMU_CONTEXT_REFCOUNT, OBJECT_PMU_CONTEXT, "refcount",
	  .pmu_context = pmu_context_refcount, .noun = "reference",
	  .look_at = "find_get_pmu_context() and put_pmu_ctx()" },
	{ LIST_COUNT, OBJECT_PMU_CONTEXT, "nr_events",
	  .pmu_context = pmu_context_events, .noun = "listed event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ 0 }
};

/* clang-format on */
