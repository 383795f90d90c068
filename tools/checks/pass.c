// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "checks/pass.h"
#include "output/text.h"

const char *const object_names[] = {
	[OBJECT_EVENT] = "event",
	[OBJECT_CONTEXT] = "context",
	[OBJECT_PMU_CONTEXT] = "pmu_context",
	[OBJECT_BUFFER] = "buffer",
	[OBJECT_USER] = "user",
	[OBJECT_PROCESS] = "process",
	[OBJECT_COUNTER] = "counter",
	[OBJECT_CPU] = "cpu",
	[OBJECT_MODULE] = "module",
	[OBJECT_TASK] = "task",
	[OBJECT_CGROUP] = "cgroup",
};

/* An event that was freed unseen looks leaked until its memory is reused. */
static enum finding_class identity_of(const struct reading *reading)
{
	return reading->class == VANISHED_EVENT ? LEAKED_EVENT : reading->class;
}

static int compare_readings(const void *left, const void *right)
{
	const struct reading *a = left, *b = right;

	if (identity_of(a) != identity_of(b))
		return compare_numbers(identity_of(a), identity_of(b));
	if (a->object != b->object)
		return compare_numbers(a->object, b->object);
	return compare_numbers(a->id, b->id) ?:
					       compare_numbers(a->part, b->part);
}

static void check_unread(struct pass *pass)
{
	for_each(task, pass->snap->tasks) {
		const struct reading reading = {
			.class = MAPS_UNREAD,
			.object = OBJECT_TASK,
			.id = task->tid,
			.record = task,
			.observed = task->maps_unread,
		};

		pass_add(pass, &reading);
	}
}

void pass_take(struct pass *pass, const struct snapshot *snap, int64_t old_seq)
{
	*pass = (struct pass){ .snap = snap, .old_seq = old_seq };
	tally_holders(pass);
	check_events(pass);
	check_contexts(pass);
	check_buffers(pass);
	check_users(pass);
	check_pinned(pass);
	check_globals(pass);
	check_borrowed(pass);
	check_unread(pass);
	array_sort(pass->readings, compare_readings);
}

void pass_free(struct pass *pass)
{
	free(pass->readings.at);
	free(pass->events);
	free(pass->contexts);
	free(pass->pmu_contexts);
	free(pass->buffers);
}

void pass_add(struct pass *pass, const struct reading *reading)
{
	if (!known(reading->observed) || !known(reading->expected))
		return;
	if (reading_excess(reading) || reading->above || reading->below ||
	    reading->witnessed)
		*array_add(pass->readings) = *reading;
}

const struct reading *pass_find(const struct pass *pass,
				const struct reading *like)
{
	if (!pass->readings.count)
		return NULL;
	return bsearch(like, pass->readings.at, pass->readings.count,
		       sizeof(*like), compare_readings);
}

int64_t reading_excess(const struct reading *reading)
{
	int64_t excess = reading->observed - reading->expected;

	if (excess > 0 && excess <= reading->tolerance)
		return 0;
	/* An old discrepancy that has shrunk is nothing new. */
	if (sign_of(excess - reading->old) != sign_of(excess))
		return 0;
	return excess - reading->old;
}

int reading_proves(const struct reading *reading)
{
	int64_t excess = reading_excess(reading);

	if (excess > reading->above + (reading->old ? 0 : reading->tolerance))
		return 1;
	return -(excess < -reading->below);
}

/* FNV-1a, cut to what JSON readers keep exact. */
int64_t id_of_name(const char *name)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; name && *name; name++)
		hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
	return (int64_t)(hash >> 12);
}
