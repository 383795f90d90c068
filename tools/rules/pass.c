// SPDX-License-Identifier: GPL-2.0-only
/* Applies the rules, with the margins that each kind of object needs. */
#include <sys/param.h>

#include "rules/pass.h"
#include "snapshot/fields.h"

/* Says which object it is, and how far running calls may have moved any count. */
static void locate(struct reading *reading, int64_t id, int64_t moving)
{
	reading->id = id;
	reading->above = moving;
	reading->below = moving;
}

/* A move between contexts puts before it gets, so a lock counts both ways. */
static void locate_context(const struct snapshot *snap, struct reading *reading)
{
	const struct context *ctx = reading_context(reading);
	const struct task *task = snapshot_task(snap, ctx->tid);
	bool young = task && task->start_ns > snap->header.loaded_ns &&
		     snapshot_has(snap, "births");
	bool exited = ctx->task_state == TASK_ZOMBIE ||
		      ctx->task_state == TASK_REAPED;

	locate(reading, ctx->id,
	       ctx->churn + ctx->locked * UNBOUNDED + ctx->tally.opening);
	reading->above += MAX(ctx->pins, 0);
	/* No event, seen or not, keeps a context attached past its task's exit. */
	reading->unseen = !young && (reading->rule->key || !exited);
}

/* Without CONFIG_MODULE_UNLOAD the kernel counts nothing on a module. */
static bool is_counted(const struct snapshot *snap, const struct borrowed *item)
{
	const struct feature *modules =
		snapshot_feature(snap, "module_references");

	return item->what != WHAT_MODULE || !modules || modules->available;
}

static struct expectation expect(const struct snapshot *snap,
				 struct reading *reading)
{
	const struct rule *rule = reading->rule;
	const struct event *event = reading->record;
	const struct pmu_context *epc = reading->record;
	const struct buffer *buffer = reading->record;
	const struct counter *counter = reading->record;
	const struct slots *slots = reading->record;
	const struct borrowed *item = reading->record;

	switch (rule->object) {
	case OBJECT_EVENT:
		locate(reading, event->id, event->churn);
		return rule->event(event);
	case OBJECT_CONTEXT:
		locate_context(snap, reading);
		return rule->context(reading->record);
	case OBJECT_PMU_CONTEXT:
		if (!epc->ctx)
			return NOT_APPLICABLE;
		locate_context(snap, reading);
		reading->part = epc->type;
		return rule->pmu_context(epc);
	case OBJECT_BUFFER:
		locate(reading, buffer->id, buffer->churn);
		return rule->buffer(buffer);
	case OBJECT_COUNTER:
		locate(reading, id_of_name(counter->name),
		       or_zero(counter->in_flight));
		reading->unseen = true;
		return rule->counter(counter);
	case OBJECT_CPU:
		locate(reading, slots->cpu, slots->churn);
		reading->above += slots->tally.opening;
		reading->unseen = true;
		return rule->slots(slots);
	default:
		if (strcmp(what_names[item->what],
			   object_names[rule->object]) != 0 ||
		    !is_counted(snap, item))
			return NOT_APPLICABLE;
		locate(reading,
		       item->what == WHAT_MODULE ? id_of_name(item->name) :
						   item->id,
		       item->churn);
		return rule->borrowed(item);
	}
}

/*
 * The kernel counts an event before the module does, and for longer. So a call that
 * runs all the while hides no surplus. A deficit keeps its margin, since such a call
 * may be halfway through a static key or a histogram of slots.
 */
static void narrow_below(struct reading *reading)
{
	const struct counter *counter = reading->record;
	const struct slots *slots = reading->record;
	int64_t recent = ABSENT;

	if (reading->rule->object == OBJECT_COUNTER)
		recent = counter->recent;
	else if (reading->rule->object == OBJECT_CPU)
		recent = slots->recent;
	if (known(recent) && reading->observed >= reading->expected)
		reading->below = MIN(reading->below, MAX(recent, 0));
}

static const struct record_kind *records_of(enum object object)
{
	if (object >= OBJECT_MODULE)
		return record_kind_named("borrowed");
	return record_kind_named(object == OBJECT_CPU ? "slots" :
							object_names[object]);
}

static void apply(struct pass *pass, const struct rule *rule)
{
	const struct record_kind *kind = records_of(rule->object);
	const struct field *field = rule->key ? field_named(kind, rule->key) :
						NULL;
	const struct array *records = snapshot_array(pass->snap, kind);

	for (size_t i = 0; i < records->count; i++) {
		struct reading reading = {
			.rule = rule,
			.cause = rule->cause,
			.record = records->at + i * kind->size,
		};
		struct expectation expected = expect(pass->snap, &reading);

		reading.expected = expected.count;
		reading.observed =
			rule->key ? field_number(field, reading.record) : 1;
		narrow_below(&reading);
		reading.above += expected.above;
		reading.below += expected.below;
		/* No running call takes an object's count below 0. */
		if (reading.observed < 0 && rule->object != OBJECT_COUNTER &&
		    known(reading.expected))
			reading.below =
				MIN(reading.below, MAX(reading.expected, 0));
		reading.tolerance = expected.tolerance;
		reading.progress = expected.progress;
		reading.unseen = (reading.unseen || expected.unseen) &&
				 !pass->snap->header.census;
		set_aside(&pass->asides, (struct aside){ expected.remark, 1 });
		pass_add(pass, &reading);
	}
}

static void read_unread_maps(struct pass *pass, const struct rule *rule)
{
	for_each(task, pass->snap->tasks)
		pass_add(pass,
			 &(struct reading){ rule, task->tid, .record = task,
					    .observed = task->maps_unread });
}

static const struct rule unread_rules[] = {
	{ "task.maps", MAPS_UNREAD, OBJECT_TASK, .read = read_unread_maps },
	{ 0 }
};

/* What grows is judged after all else, since a leaked object is an owner. */
static const struct rule *const tables[] = {
	event_rules,  context_rules, buffer_rules,  user_rules,
	pinned_rules, global_rules,  foreign_rules, driver_rules,
	helper_rules, unread_rules,  growth_rules,
};

const struct rule *next_rule(const struct rule *rule)
{
	if (!rule)
		return tables[0];
	if (rule[1].name)
		return rule + 1;
	for (size_t i = 0; i + 1 < ARRAY_SIZE(tables); i++)
		for (const struct rule *row = tables[i]; row->name; row++)
			if (row == rule)
				return tables[i + 1];
	return NULL;
}

const struct rule *rule_named(const char *name)
{
	const struct rule *rule = next_rule(NULL);

	while (rule && compare_text(rule->name, name))
		rule = next_rule(rule);
	return rule;
}

static int compare_readings(const void *left, const void *right)
{
	return compare_faults(left, right);
}

void pass_take(struct pass *pass, const struct snapshot *snap, int64_t old_seq)
{
	*pass = (struct pass){ .snap = snap, .old_seq = old_seq };
	for (const struct rule *rule = NULL; (rule = next_rule(rule));)
		(rule->read ?: apply)(pass, rule);
	array_sort(pass->readings, compare_readings);
}

void pass_restore(struct pass *pass, const struct snapshot *snap)
{
	*pass = (struct pass){ .snap = snap };
	for_each(suspect, snap->suspects) {
		const struct reading reading = {
			.rule = rule_named(suspect->rule),
			.id = suspect->id,
			.part = suspect->part,
			.record = suspect,
			.expected = suspect->expected,
			.observed = suspect->observed,
		};

		/* A later version's rule is passed over. */
		if (reading.rule)
			*array_add(pass->readings) = reading;
	}
	array_sort(pass->readings, compare_readings);
}

void pass_free(struct pass *pass)
{
	free(pass->readings.at);
	free(pass->asides.at);
}

const struct reading *pass_find(const struct pass *pass,
				const struct reading *like)
{
	if (!pass->readings.count)
		return NULL;
	return bsearch(like, pass->readings.at, pass->readings.count,
		       sizeof(*like), compare_readings);
}
