// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tries the rules on objects that are known to be healthy. If a rule fails on
 * those, alike in every cycle and with nothing left behind, then it is our
 * formula that is wrong for this kernel.
 */
#include <errno.h>

#include "check/calibration.h"
#include "check/specimen.h"
#include "check/subject.h"

#define CHARGE "user.charged"
/* Two for each count. A file with more must not make us quadratic. */
#define MAX_RECORDS 128

enum moment {
	BEFORE,
	FIRST_CYCLE, /* after the warm-up */
	SECOND_CYCLE,
	AFTER,
	MOMENTS
};

/* As a calibration record names the count; NULL if none can have it. */
static const char *count_name(const struct reading *reading)
{
	const struct context *ctx = reading_context(reading);
	const struct counter *counter = reading->record;
	const struct event *event = reading->record;
	const struct rule *rule = reading->rule;
	const char *whose = "";

	if (rule->class == USER_DRIFT)
		return reading->cause ? NULL : CHARGE;
	if (rule->class == GLOBAL_COUNT)
		return counter->name;
	if (!rule->key || rule->object > OBJECT_BUFFER ||
	    rule->class == BAD_CHARGE)
		return NULL;
	if (ctx)
		whose = known(ctx->cpu) ? "cpu_" : "task_";
	else if (rule->class == EVENT_REFCOUNT &&
		 event->origin == ORIGIN_KERNEL)
		whose = "kernel_";
	return scratch("%s%s.%s", whose, object_names[rule->object], rule->key);
}

/* The specimen takes part in these, beside everybody else. */
static bool is_shared(const struct reading *reading)
{
	const struct context *ctx = reading_context(reading);

	return ctx ? known(ctx->cpu) : reading->rule->object == OBJECT_COUNTER;
}

static bool is_leak_of(const struct reading *reading, enum object object)
{
	if (object == OBJECT_PMU_CONTEXT)
		object = OBJECT_CONTEXT;
	return reading->rule->object == object && reading->rule->fate;
}

/* One count's discrepancy at one moment, over the objects that we take part in. */
struct sum {
	int64_t excess, objects, leaks;
	bool blurred;
};

static struct sum sum_up(const struct pass *pass, const char *comm,
			 const struct reading *like, const char *name)
{
	struct sum sum = { 0 };

	for_each(reading, pass->readings) {
		int64_t excess = reading->observed - reading->expected;
		bool shared = is_shared(reading);

		if (!shared &&
		    compare_text(subject_of(pass->snap, reading).comm, comm))
			continue;
		sum.leaks += is_leak_of(reading, like->rule->object);
		if (compare_text(count_name(reading), name))
			continue;
		sum.excess += excess;
		sum.objects += !!excess;
		sum.blurred |= shared && (reading->above || reading->below);
	}
	return sum;
}

static void measure_count(const struct pass *passes, const char *comm,
			  const struct reading *like,
			  struct calibration *result)
{
	bool shared = is_shared(like);
	struct sum at[MOMENTS];
	int64_t cycle, left;

	for (int moment = 0; moment < MOMENTS; moment++) {
		at[moment] = sum_up(&passes[moment], comm, like, result->name);
		if (at[moment].blurred)
			return;
	}
	cycle = at[SECOND_CYCLE].excess - at[FIRST_CYCLE].excess;
	left = at[AFTER].excess - at[BEFORE].excess;
	result->objects = at[SECOND_CYCLE].objects;
	/* Others move a shared count too, but not with each of our cycles. */
	if (!shared || sign_of(cycle) == sign_of(left))
		result->growth = cycle ?: at[AFTER].leaks - at[BEFORE].leaks;
	if (cycle || left)
		return;
	/* A leaked PMU context goes out of sight with its task, so all must agree. */
	if (like->rule->class == PMU_CONTEXT_REFCOUNT && !shared &&
	    result->objects && result->objects < SPECIMEN_PROCESSES)
		return;
	result->offset = at[SECOND_CYCLE].excess - at[AFTER].excess;
	if (llabs(result->offset) <= like->tolerance)
		result->offset = 0;
}

/* The journal shows each mapping's charge, and whether its unmap made up for it. */
static void measure_charge(const struct snapshot *snap, const char *comm,
			   struct calibration *result)
{
	int64_t offset = ABSENT;

	for_each(op, snap->operations) {
		if (compare_text(op->comm, comm))
			continue;
		result->growth += op->user_shift;
		if (op->op == OP_MAP)
			offset = !result->objects++ ||
						 op->user_shift == offset ?
					 op->user_shift :
					 ABSENT;
	}
	result->offset = offset;
}

/* Fills in the passes after BEFORE as far as it gets, and returns an errno. */
static int watch_specimen(struct specimen *specimen, struct pass *passes)
{
	int error = specimen_start(specimen) ?: specimen_cycle(specimen);
	struct snapshot *snap;

	for (int moment = FIRST_CYCLE; moment < MOMENTS; moment++) {
		if (moment == AFTER)
			specimen_stop(specimen);
		else
			error = error ?: specimen_cycle(specimen);
		snap = error ? NULL : snapshot_capture_counts();
		if (snap)
			pass_take(&passes[moment], snap, 0);
		if (!error && (!snap || !snap->header.complete))
			error = EAGAIN;
	}
	return error;
}

/* A wrong refund of a right charge is no other way of counting. */
static bool was_charged_right(const struct snapshot *snap,
			      const struct operation *unmap)
{
	for_each(op, snap->operations)
		if (op->op == OP_MAP && op->buffer == unmap->buffer &&
		    op->area == unmap->area)
			return !op->user_shift;
	return false;
}

static const char *name_to_calibrate(const struct audit *audit,
				     const struct mismatch *mismatch)
{
	const struct operation *op = mismatch->reading->operation;

	if (mismatch->outcome != OUTCOME_CONFIRMED ||
	    (op && op->op == OP_UNMAP &&
	     was_charged_right(audit->first.snap, op)))
		return NULL;
	return count_name(mismatch->reading);
}

static bool is_measured(const struct audit *audit, const char *name)
{
	for_each(calibration, audit->calibrations)
		if (!strcmp(calibration->name, name))
			return true;
	return false;
}

static void measure(struct audit *audit, const struct pass *passes,
		    const char *comm)
{
	for_each(mismatch, audit->mismatches) {
		const char *name = name_to_calibrate(audit, mismatch);
		struct calibration *result;

		if (!name || is_measured(audit, name))
			continue;
		result = array_add(audit->calibrations);
		*result = (struct calibration){ .name = xstrdup(name),
						.by = "process",
						.offset = ABSENT };
		if (mismatch->reading->rule->class == USER_DRIFT)
			measure_charge(passes[AFTER].snap, comm, result);
		else
			measure_count(passes, comm, mismatch->reading, result);
	}
}

void audit_calibrate(struct audit *audit)
{
	struct pass passes[MOMENTS] = { [BEFORE] = audit->first };
	struct specimen specimen;
	bool wanted = false;

	for_each(mismatch, audit->mismatches)
		wanted = wanted || name_to_calibrate(audit, mismatch);
	if (!wanted || audit->lost)
		return;
	audit->calibration_error = watch_specimen(&specimen, passes);
	if (!audit->calibration_error)
		measure(audit, passes, specimen.comm);
	for (int moment = FIRST_CYCLE; moment < MOMENTS; moment++) {
		snapshot_free((struct snapshot *)passes[moment].snap);
		pass_free(&passes[moment]);
	}
}

static void weigh_result(const struct calibration *result, const char *name,
			 bool *differs, bool *grows)
{
	if (compare_text(result->name, name))
		return;
	*differs |= or_zero(result->offset) != 0;
	*grows |= result->growth != 0;
}

bool counts_differently(const struct audit *audit, const char *name)
{
	const struct snapshot *snap = audit->first.snap;
	bool differs = false, grows = false;

	for (size_t i = 0; i < snap->calibrations.count && i < MAX_RECORDS; i++)
		weigh_result(&snap->calibrations.at[i], name, &differs, &grows);
	for_each(result, audit->calibrations)
		weigh_result(result, name, &differs, &grows);
	return differs && !grows;
}

void audit_apply_calibration(struct audit *audit)
{
	for_each(mismatch, audit->mismatches) {
		const char *name = count_name(mismatch->reading);

		if (name && counts_differently(audit, name))
			mismatch->outcome = OUTCOME_DIFFERENT;
	}
}
