// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rules: nothing piles up when a command is repeated. A first use leaves
 * something once, and a replaced table leaves its newest version. A leak leaves
 * more at one place, run after run.
 */
#include <sys/param.h>

#include "check/blame.h"
#include "check/drivers.h"
#include "check/leftovers.h"

#define RUNS_BEYOND_CHANCE 3

/* Fewer runs need the warm-up's evidence too. */
static int first_round(const struct trace *trace)
{
	return trace->rounds > RUNS_BEYOND_CHANCE;
}

static int64_t rounds_needed(const struct trace *trace)
{
	int64_t runs = (int64_t)trace->rounds - first_round(trace);

	return MAX(MIN(runs, MAX(RUNS_BEYOND_CHANCE, (runs + 1) / 2)), 2);
}

/* Nobody should keep one whose life is over, or keep ever more of a live one. */
static bool noted_confirms(const struct trace *trace, const struct stray *first,
			   const struct stray *end)
{
	int64_t climbs = 0;

	if (first->leftover->reaped)
		return true;
	/* A live one's count goes up and down with the CPUs that ran it last. */
	if (first->leftover->taken == TAKEN_MM_STRUCT)
		return false;
	for (const struct stray *next = first + 1; next < end; next++)
		climbs += next->leftover->refs_then >
			  next[-1].leftover->refs_then;
	return climbs >= MIN(rounds_needed(trace), trace->rounds - 1) &&
	       first->leftover->refs >= end[-1].leftover->refs_then;
}

/*
 * A put that ran outside perf's calls was not seen. So the object's count must
 * agree: these are all that it has, or it has climbed with them.
 */
static bool count_confirms(const struct trace *trace, const struct stray *first,
			   const struct stray *end)
{
	const struct leftover *oldest = first->leftover;
	int64_t later = 0;

	if (!known(oldest->refs))
		return true;
	if (oldest->refs <= 0 || !known(oldest->refs_then))
		return false;
	if (is_noted(oldest))
		return noted_confirms(trace, first, end);
	for (const struct stray *stray = first; stray < end; stray++)
		later += stray->leftover->round > oldest->round;
	return oldest->refs == end - first ||
	       (later && 2 * (oldest->refs - oldest->refs_then) >= later);
}

static bool same_object(const struct stray *a, const struct stray *b)
{
	return a->leftover->taken == b->leftover->taken &&
	       a->leftover->object == b->leftover->object;
}

/* It is noted for each PMU that met it. A driver's is the likelier culprit. */
static struct stray *keep(struct stray *kept, const struct stray *kept_first,
			  const struct stray *stray)
{
	if (kept == kept_first || !is_noted(stray->leftover) ||
	    kept[-1].leftover->round != stray->leftover->round)
		*kept++ = *stray;
	else if (!kept[-1].leftover->module && stray->leftover->module)
		kept[-1] = *stray;
	return kept;
}

/* Leftovers come sorted by object, and then by round. */
static void keep_confirmed(const struct trace *trace, struct strays *strays)
{
	struct stray *all_end = strays->at + strays->count, *kept = strays->at;

	for (struct stray *first = strays->at, *end; first < all_end;
	     first = end) {
		const struct stray *kept_first = kept;

		for (end = first; end < all_end && same_object(first, end);)
			end++;
		if (!count_confirms(trace, first, end))
			continue;
		for (struct stray *stray = first; stray < end; stray++) {
			if (stray->leftover->round >= first_round(trace))
				kept = keep(kept, kept_first, stray);
		}
	}
	strays->count = kept - strays->at;
}

static int compare_places(const struct stray *a, const struct stray *b)
{
	return compare_numbers(a->leftover->taken, b->leftover->taken) ?:
		       compare_text(a->frames, b->frames);
}

/* Without a stack, a call that reached a driver is the likelier culprit. */
static int compare_strays(const void *left, const void *right)
{
	const struct stray *a = left, *b = right;
	int order = compare_places(a, b);

	order = order ?:
			compare_numbers(a->leftover->round, b->leftover->round);
	order = order ?: compare_text(b->leftover->module, a->leftover->module);
	return order ?: compare_numbers(a->leftover->call, b->leftover->call);
}

static bool calls_are_alike(const struct leftover *a, const struct leftover *b)
{
	return a->hook == b->hook && a->syscall == b->syscall &&
	       a->argument == b->argument && a->error == b->error;
}

/* Returns the number of rounds that added to it. */
static int64_t sum_up(struct pile *pile, const struct stray *first,
		      const struct stray *end)
{
	int64_t rounds = 0;

	pile->first = *first;
	for (const struct stray *stray = first; stray < end; stray++) {
		const struct leftover *now = stray->leftover;
		const struct leftover *last =
			stray > first ? stray[-1].leftover : NULL;

		rounds += !last || now->round != last->round;
		pile->calls += calls_are_alike(now, first->leftover) &&
			       (!last || now->call != last->call);
		pile->count += now->count;
		pile->bytes += now->bytes;
	}
	return rounds;
}

static void add_pile(struct pass *pass, const struct rule *rules,
		     const struct stray *first, const struct stray *end)
{
	const struct trace *trace = pass->snap->traces.at;
	const struct leftover *leftover = first->leftover;
	struct pile pile = { .runs = trace->rounds - first_round(trace) };

	if (sum_up(&pile, first, end) < rounds_needed(trace))
		return;
	pass_add(pass, &(struct reading){
			       .rule = rules + !is_memory(leftover),
			       .id = id_of_name(first->frames),
			       .part = leftover->taken,
			       .cause = taken_names[leftover->taken],
			       .record = memcpy(scratch_alloc(1, sizeof(pile)),
						&pile, sizeof(pile)),
			       .observed = pile.count,
		       });
}

static const struct stray *end_of_place(const struct strays *strays,
					const struct stray *first)
{
	const struct stray *end = first;

	while (end < strays->at + strays->count && !compare_places(first, end))
		end++;
	return end;
}

/* The process whose events' files pile up, and keep those events; or ABSENT. */
static int64_t leaker_of_files(const struct trace *trace,
			       const struct strays *strays)
{
	for (const struct stray *first = strays->at, *end;
	     first < strays->at + strays->count; first = end) {
		const struct leftover *leftover = first->leftover;

		end = end_of_place(strays, first);
		if (leftover->taken == TAKEN_FILE &&
		    !compare_text(leftover->name, "[perf_event]") &&
		    sum_up(&(struct pile){ 0 }, first, end) >=
			    rounds_needed(trace))
			return leftover->pid;
	}
	return ABSENT;
}

/* The first rule reads for both. */
static void read_piles(struct pass *pass, const struct rule *rule)
{
	const struct trace *trace = pass->snap->traces.at;
	struct strays strays;
	int64_t leaker;

	if (rule != pile_rules || !pass->snap->traces.count)
		return;
	strays = find_strays(pass);
	if (!strays.count)
		return;
	keep_confirmed(trace, &strays);
	array_sort(strays, compare_strays);
	leaker = leaker_of_files(trace, &strays);
	for (const struct stray *first = strays.at, *end;
	     first < strays.at + strays.count; first = end) {
		end = end_of_place(&strays, first);
		if (!known(leaker) || first->leftover->pid != leaker ||
		    !is_core_memory(first->leftover, first->frames))
			add_pile(pass, rule, first, end);
	}
	free(strays.at);
}

static const char *const nouns[] = {
	[TAKEN_KMALLOC] = "allocation",
	[TAKEN_SLAB] = "slab object",
	[TAKEN_PAGE] = "page allocation",
	[TAKEN_PERCPU] = "per-CPU allocation",
	[TAKEN_DESCRIPTOR] = "reserved descriptor",
	[TAKEN_MODULE] = "module reference",
	[TAKEN_TASK] = "pinned task",
	[TAKEN_PID_NAMESPACE] = "pid namespace reference",
	[TAKEN_USER] = "user reference",
	[TAKEN_MM] = "address space reference",
	[TAKEN_FILE] = "file reference",
	[TAKEN_PATH] = "path reference",
	[TAKEN_PROGRAM] = "BPF program reference",
	[TAKEN_MM_STRUCT] = "pinned mm_struct",
	[TAKEN_TRACE_EVENT] = "trace event reference",
	[TAKEN_CALLCHAIN] = "callchain buffer reference",
};

/* The module of the innermost frame that is in one, or NULL. */
static const char *module_in(const char *frames)
{
	const char *name = frames ? strchr(frames, '[') : NULL;

	return name ? scratch("%.*s", (int)strcspn(name + 1, "] "), name + 1) :
		      NULL;
}

/* --blame follows the warm-up, and so knows when this event went. */
static int64_t warm_up_event(const struct snapshot *snap,
			     const struct leftover *like)
{
	for_each(leftover, snap->leftovers)
		if (!leftover->round && leftover->taken == like->taken &&
		    leftover->stack == like->stack &&
		    calls_are_alike(leftover, like))
			return leftover->event;
	return ABSENT;
}

static void explain_pile(struct finding *finding)
{
	const struct pile *pile = finding->reading->record;
	const struct leftover *leftover = pile->first.leftover;
	const char *module = module_in(pile->first.frames);
	/* Any call of its kind may have pinned a noted object. */
	bool is_sure = !is_noted(leftover);
	struct json_object *each = json_put_object(finding->json, "per_run");
	int64_t count = (pile->count + pile->runs / 2) / pile->runs;
	int64_t bytes = pile->bytes / pile->runs;

	json_put_number(each, "count", count);
	json_put_number(each, "bytes", bytes);
	json_put_number(each, "event", warm_up_event(finding->snap, leftover));
	headline(finding, "each run leaves %s%s%s",
		 pile->count % pile->runs ? "about " : "",
		 counted(count, nouns[leftover->taken]),
		 bytes ? scratch(", %s in all", human_bytes(bytes)) : "");
	if (leftover->name)
		detail(finding, "on", "%s, which has %s",
		       known(leftover->tid) ?
			       task_words(leftover->name, leftover->tid) :
			       leftover->name,
		       counted(or_zero(leftover->refs), "reference"));
	if (leftover->module)
		name_driver(finding, leftover->pmu, leftover->module);
	else if (module)
		name_driver(finding, pmu_of_module(finding->snap, module),
			    module);
	/* Numbers of system calls hold for one architecture. */
	blame_finding(finding,
		      &(struct culprit){
			      .hook = leftover->hook,
			      .syscall =
				      finding->snap->live ?
					      syscall_name(leftover->syscall) :
					      NULL,
			      .argument = leftover->argument,
			      .result = is_sure ? -or_zero(leftover->error) :
						  ABSENT,
			      .comm = leftover->comm,
			      .pid = leftover->pid,
			      .times = is_sure ? pile->calls : ABSENT,
			      .frames = pile->first.frames,
		      });
}

const struct rule pile_rules[] = {
	{ LEAKED_MEMORY, OBJECT_PILE, .read = read_piles,
	  .explain = explain_pile,
	  .look_at = "the code that should free it, error paths included" },
	{ LEAKED_REFERENCE, OBJECT_PILE, .read = read_piles,
	  .explain = explain_pile,
	  .look_at = "the code that should put it, error paths included" },
	{ 0 }
};
