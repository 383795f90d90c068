// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rules: what has no owner does not grow when a command is repeated. A first use
 * leaves something once, or once on each CPU, and a replaced table leaves its
 * newest version. A leak leaves more where it has left some before.
 */
#include <search.h>
#include <sys/param.h>

#include "rules/items.h"

/* The fewest runs after the warm-up from which a live verdict is taken. */
#define ENOUGH_RUNS 3
/* The repeats that show a leak: if every run left something, and if only some. */
#define STEADY_REPEATS 2
#define SCATTERED_REPEATS 4
/* A site is given so many runs to leave something again. */
#define PATIENCE 12

/* Whether more runs could show that a site leaks. */
enum doubt {
	DOUBT_NONE,
	DOUBT_NEWEST, /* it has only the last run's items, which the next may replace */
	DOUBT_OPEN,
};

/* The items of one site, sorted by round, and the rounds that added to them. */
struct series {
	const struct item *first, *end;
	int64_t rounds, runs; /* with the warm-up, and without */
	int64_t repeats; /* rounds with an item that is proven, and no first use */
	int64_t reuses; /* the same, proven or not */
	/* For a watched count: the sum over all runs, and the rounds that were for it. */
	int64_t weight, hits, sure_hits;
};

static int compare_sites(const struct item *a, const struct item *b)
{
	return compare_numbers(a->state == ITEM_BLURRED, b->state == ITEM_BLURRED) ?:
		       compare_numbers(a->leftover->taken, b->leftover->taken) ?:
		       compare_numbers(a->count < 0, b->count < 0) ?:
		       compare_text(backtrace_text(a->stack),
				    backtrace_text(b->stack));
}

/* Without a stack, a call that reached a driver is the likelier culprit. */
static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;
	int order = compare_sites(a, b);

	order = order ?:
			compare_numbers(a->leftover->round, b->leftover->round);
	order = order ?: compare_text(b->leftover->module, a->leftover->module);
	return order ?: compare_numbers(a->leftover->call, b->leftover->call);
}

/* The items that nothing explains, sorted by site. The caller frees the array. */
static struct items find_unexplained(const struct pass *pass)
{
	struct items items = find_owners(pass);
	size_t kept = 0;

	confirm_references(&items);
	for_each(item, items)
		if (item->state != ITEM_EXPLAINED)
			items.at[kept++] = *item;
	items.count = kept;
	array_sort(items, compare_items);
	return items;
}

static int compare_cpus(const void *a, const void *b)
{
	return compare_numbers(((const struct leftover *)a)->cpu,
			       ((const struct leftover *)b)->cpu);
}

static int compare_event_cpus(const void *a, const void *b)
{
	return compare_numbers(((const struct leftover *)a)->event_cpu,
			       ((const struct leftover *)b)->event_cpu);
}

/* Whether @earlier has its like from an earlier round. Else it is added there. */
static bool came_before(const struct leftover *leftover, void **earlier,
			int (*compare)(const void *, const void *))
{
	const struct leftover **first =
		must(tsearch(leftover, earlier, compare));

	return (*first)->round < leftover->round;
}

static void keep_leftover(void *leftover)
{
}

static int64_t moves_before(const struct items *items, struct move key)
{
	size_t low = 0, high = items->moves.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_moves(&items->moves.at[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A run without an item counts against the site if such a count moved all the same. */
static void weigh_series(const struct items *items, struct series *series)
{
	const struct item *item = series->first;
	struct move key = { item->leftover->taken, 1, sign_of(item->count) };

	while (item < series->end) {
		int round = item->leftover->round;
		enum weight best = WEIGHT_AGAINST;

		for (; item < series->end && item->leftover->round == round;
		     item++)
			best = MAX(best, item->weight);
		series->hits += best > 0;
		series->sure_hits += best == WEIGHT_SURE;
		series->weight += round > 0 ? best : 0;
	}
	item = series->first;
	for (const struct move *move =
		     items->moves.at + moves_before(items, key);
	     move < items->moves.at + items->moves.count &&
	     move->taken == key.taken;
	     move++) {
		while (item < series->end &&
		       item->leftover->round < move->round)
			item++;
		if (move->sign == key.sign &&
		    (item == series->end ||
		     item->leftover->round > move->round))
			series->weight += WEIGHT_AGAINST;
	}
}

/* Steps @series, which starts zeroed, to the next site. */
static bool next_series(const struct items *items, struct series *series)
{
	const struct item *item = series->end ?: items->at;
	int repeated = -1, reused = -1;
	void *cpus = NULL, *event_cpus = NULL;

	if (!items->count)
		return false;
	*series = (struct series){ item };
	for (; item < items->at + items->count &&
	       !compare_sites(series->first, item);
	     item++) {
		const struct leftover *now = item->leftover;
		bool on_cpu = came_before(now, &cpus, compare_cpus);
		bool for_cpu =
			came_before(now, &event_cpus, compare_event_cpus);

		if (item == series->first ||
		    now->round != item[-1].leftover->round) {
			series->rounds++;
			series->runs += now->round > 0;
		}
		if (!on_cpu || !for_cpu)
			continue;
		series->reuses += now->round != reused;
		reused = now->round;
		if (item->state == ITEM_KEPT) {
			series->repeats += now->round != repeated;
			repeated = now->round;
		}
	}
	tdestroy(cpus, keep_leftover);
	tdestroy(event_cpus, keep_leftover);
	series->end = item;
	if (item == series->first)
		return false;
	if (is_watched(series->first->leftover))
		weigh_series(items, series);
	return true;
}

static int64_t last_round(const struct series *series)
{
	return series->end[-1].leftover->round;
}

static bool is_leak(const struct trace *trace, const struct series *series)
{
	const struct leftover *leftover = series->first->leftover;
	int64_t runs = (int64_t)trace->rounds - 1;

	if (is_watched(leftover))
		return series->weight >= WEIGHT_OF_PROOF;
	/* A module may have other work than perf's, whose caches take time to fill. */
	if (leftover->deferred && leftover->module &&
	    series->repeats < PATIENCE)
		return false;
	if (runs > 0 && series->runs == runs &&
	    series->repeats >= MIN(runs, STEADY_REPEATS))
		return true;
	/* A pool fills in the first few runs of many, and then stops. */
	return series->repeats >= SCATTERED_REPEATS &&
	       (2 * last_round(series) >= runs || 4 * series->runs >= runs);
}

static bool may_be_proven(const struct series *series, int64_t runs)
{
	/* It takes many runs to show a small gain in a count that others shake. */
	if (series->runs >= ENOUGH_RUNS - 1 && 2 * series->runs > runs &&
	    runs < 2 * PATIENCE)
		return true;
	/* A single move, or one of a count that is otherwise still, may be anybody's. */
	if (!series->hits || (series->hits == 1 && !series->sure_hits &&
			      (series->rounds == 1 || series->weight >= 0)))
		return false;
	return series->weight > 4 * WEIGHT_AGAINST &&
	       runs - last_round(series) < PATIENCE;
}

static enum doubt doubt_of(const struct trace *trace,
			   const struct series *series)
{
	int64_t runs = (int64_t)trace->rounds - 1;
	int64_t chances = 1 + MIN(series->repeats, SCATTERED_REPEATS - 1);

	if (series->first->state == ITEM_BLURRED)
		return DOUBT_NONE;
	if (runs < ENOUGH_RUNS)
		return DOUBT_OPEN;
	if (is_watched(series->first->leftover))
		return !is_leak(trace, series) && may_be_proven(series, runs) ?
			       DOUBT_OPEN :
			       DOUBT_NONE;
	if (series->first->leftover->round == runs)
		return DOUBT_NEWEST;
	/* What keeps its newest few versions is always recent, but stays few. */
	if (is_leak(trace, series) ||
	    runs - last_round(series) >= PATIENCE * chances ||
	    runs >= PATIENCE * series->rounds)
		return DOUBT_NONE;
	return DOUBT_OPEN;
}

static bool calls_are_alike(const struct leftover *a, const struct leftover *b)
{
	return a->hook == b->hook && a->syscall == b->syscall &&
	       a->argument == b->argument && a->error == b->error;
}

/* Sums up the rounds from @first_round on. */
static struct site *sum_up(const struct trace *trace,
			   const struct series *series, int first_round)
{
	struct site *site = scratch_alloc(1, sizeof(*site));
	const struct item *item = series->first;
	const struct leftover *last = NULL;
	int64_t typical;

	while (item < series->end && item->leftover->round < first_round)
		item++;
	typical = typical_change(item, series->end);
	site->runs = trace->rounds - first_round;
	for (; item < series->end; item++) {
		const struct leftover *now = item->leftover;

		if (!last)
			site->first = *item;
		site->runs_that_left += !last || now->round != last->round;
		site->calls += calls_are_alike(now, site->first.leftover) &&
			       (!last || now->call != last->call);
		site->count += item->is_shared ? typical : item->count;
		site->bytes += now->bytes;
		last = now;
	}
	return site;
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

/* Its row among growth_rules. */
static int row_of(const struct item *item)
{
	if (item->count < 0)
		return 3;
	if (item->leftover->taken == TAKEN_KERNEL_COUNTER)
		return 2;
	return is_memory(item->leftover) ? 0 : 1;
}

/* A path is a reference on a dentry and one on a mount. Paths are read first. */
static bool is_part_of_path(const struct pass *pass,
			    const struct series *series)
{
	int64_t id = id_of_name(backtrace_text(series->first->stack));

	if (series->first->leftover->taken != TAKEN_MOUNT)
		return false;
	for_each(reading, pass->readings)
		if (reading->rule->object == OBJECT_SITE && reading->id == id &&
		    reading->part == TAKEN_PATH)
			return true;
	return false;
}

static void add_reading(struct pass *pass, const struct rule *rule,
			const struct series *series)
{
	const struct trace *trace = pass->snap->traces.at;
	struct site *site = sum_up(trace, series, trace->rounds > ENOUGH_RUNS);

	/* A damaged file may have only rounds below 0. */
	if (!site->runs_that_left)
		return;
	site->warm_up_event = warm_up_event(pass->snap, site->first.leftover);
	pass_add(pass,
		 &(struct reading){
			 .rule = rule + row_of(&site->first),
			 .id = site_id(site),
			 .part = site->first.leftover->taken,
			 .cause = taken_names[site->first.leftover->taken],
			 .record = site,
			 .observed = site->count,
		 });
}

static enum remark remark_on_count(const struct trace *trace,
				   const struct series *series)
{
	if (series->sure_hits && !last_round(series))
		return REMARK_FIRST_USE;
	if (series->sure_hits && series->weight > 0)
		return REMARK_RARE_SITE;
	if (series->runs >= ENOUGH_RUNS && 2 * series->runs >= trace->rounds)
		return REMARK_BLURRED_SITE;
	return REMARK_SHARED_COUNT;
}

static enum remark remark_on(const struct trace *trace,
			     const struct series *series, enum doubt doubt)
{
	if (is_watched(series->first->leftover))
		return remark_on_count(trace, series);
	if (series->first->state == ITEM_BLURRED)
		return REMARK_BLURRED_SITE;
	if (doubt == DOUBT_NEWEST)
		return REMARK_REPLACED;
	if (!doubt && !series->reuses && !series->first->leftover->round)
		return REMARK_FIRST_USE;
	return REMARK_RARE_SITE;
}

/* The first rule reads for all. */
static void read_sites(struct pass *pass, const struct rule *rule)
{
	const struct trace *trace = pass->snap->traces.at;
	struct series series = { 0 };
	struct items items;

	if (rule != growth_rules || !pass->snap->traces.count)
		return;
	items = find_unexplained(pass);
	while (next_series(&items, &series)) {
		enum doubt doubt = doubt_of(trace, &series);
		const struct site *site;

		if (is_part_of_path(pass, &series))
			continue;
		pass->wants_more_runs |= doubt == DOUBT_OPEN;
		if (is_leak(trace, &series)) {
			add_reading(pass, rule, &series);
			continue;
		}
		site = sum_up(trace, &series, 0);
		set_aside(&pass->asides,
			  (struct aside){ remark_on(trace, &series, doubt),
					  llabs(site->count), site });
	}
	free(items.at);
	free(items.moves.at);
}

/* clang-format off */
const struct rule growth_rules[] = {
	{ "site.memory", LEAKED_MEMORY, OBJECT_SITE, .read = read_sites },
	{ "site.references", LEAKED_REFERENCE, OBJECT_SITE, .read = read_sites },
	{ "site.events", LEAKED_EVENT, OBJECT_SITE, .read = read_sites },
	{ "site.puts", EXTRA_PUT, OBJECT_SITE, .read = read_sites },
	{ 0 }
};

/* clang-format on */
