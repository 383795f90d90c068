// SPDX-License-Identifier: GPL-2.0-only
/* The classes, and the grouping of like discrepancies into one finding. */
#include <stdarg.h>

#include "checks/drift.h"
#include "snapshot/fields.h"

#define IDS_SHOWN 100

static const struct {
	const char *name;
	void (*explain)(struct finding *finding);
} classes[] = {
	[LEAKED_EVENT] = { "leaked-event", explain_leaked_event },
	[VANISHED_EVENT] = { "vanished-event", explain_freed_event },
	[DANGLING_FILE] = { "dangling-file", explain_freed_event },
	[LEAKED_CONTEXT] = { "leaked-context", explain_leaked_context },
	[LEAKED_BUFFER] = { "leaked-buffer", explain_leaked_buffer },
	[EVENT_REFCOUNT] = { "event-refcount", explain_event_refcount },
	[CONTEXT_REFCOUNT] = { "context-refcount", explain_context_count },
	[PMU_CONTEXT_REFCOUNT] = { "pmu-context-refcount",
				   explain_context_count },
	[BUFFER_REFCOUNT] = { "buffer-refcount", explain_buffer_refcount },
	[LIST_COUNT] = { "list-count", explain_context_count },
	[MAPPING_COUNT] = { "mapping-count", explain_mapping_count },
	[BAD_CHARGE] = { "bad-charge", explain_bad_charge },
	[USER_DRIFT] = { "user-drift", explain_user_drift },
	[PINNED_DRIFT] = { "pinned-drift", explain_pinned_drift },
	[GLOBAL_COUNT] = { "global-count", explain_global_count },
	[BREAKPOINT_SLOTS] = { "breakpoint-slots", explain_breakpoint_slots },
	[MODULE_REFCOUNT] = { "module-refcount", explain_module_refcount },
	[LEAKED_TASK] = { "leaked-task", explain_leaked_borrowed },
	[LEAKED_CGROUP] = { "leaked-cgroup", explain_leaked_borrowed },
	[MAPS_UNREAD] = { "maps-unread", NULL },
};

const char *finding_class_name(enum finding_class class)
{
	return classes[class].name;
}

static void put_words(struct json_object *to, const char *key,
		      const char *format, va_list args) PRINTF(3, 0);

static void put_words(struct json_object *to, const char *key,
		      const char *format, va_list args)
{
	char *text = xvasprintf(format, args);

	json_put_text(to, key, text);
	free(text);
}

void put_fields(struct json_object *to, const struct record_kind *kind,
		const void *record, bool with_nulls)
{
	for (size_t i = 0; i < kind->nr_fields; i++) {
		const struct field *field = &kind->fields[i];
		int64_t number = field_number(field, record);
		const char *text = field_text(field, record);

		if (field->type == FIELD_FLAG)
			json_put_flag(to, field->name, number);
		else if (text)
			json_put_text(to, field->name, text);
		else if (field->type != FIELD_WORD && known(number))
			json_put_number(to, field->name, number);
		else if (with_nulls)
			json_put(to, field->name, NULL);
	}
}

void headline(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_words(finding->json, "summary", format, args);
	va_end(args);
}

void detail(struct finding *finding, const char *label, const char *format, ...)
{
	struct json_object *line =
		json_put_object(json_object_object_get(finding->json,
						       "details"),
				NULL);
	va_list args;

	json_put_text(line, "label", label);
	va_start(args, format);
	put_words(line, "text", format, args);
	va_end(args);
}

void headline_miscount(struct finding *finding, const char *what,
		       const char *noun)
{
	const struct reading *reading = finding->reading;
	int64_t excess = finding->members->excess;

	headline(finding,
		 "%s has %s too %s (expected %" PRId64 ", observed %" PRId64
		 "%s)",
		 what, counted(llabs(excess), noun),
		 excess > 0 ? "many" : "few", reading->expected,
		 reading->observed,
		 reading->old ?
			 scratch("; %" PRId64 " off before", reading->old) :
			 "");
}

/* The ledger's figure is the better one where others blur the counter. */
int64_t excess_of(const struct reading *reading)
{
	int64_t standing = reading_excess(reading);

	if (reading->witnessed &&
	    (!standing || reading->above || reading->tolerance))
		return reading->witnessed;
	return standing;
}

/* A user, a counter or a module has a story of its own. */
static int64_t distinct_id(const struct reading *reading)
{
	switch (reading->object) {
	case OBJECT_USER:
	case OBJECT_COUNTER:
	case OBJECT_MODULE:
		return reading->id;
	default:
		return 0;
	}
}

static int compare_likeness(const struct member *a, const struct member *b)
{
	const struct reading *x = a->reading, *y = b->reading;
	const int order[] = {
		compare_numbers(x->class, y->class),
		compare_numbers(x->object, y->object),
		compare_text(x->cause, y->cause),
		x->object == OBJECT_COUNTER && y->object == OBJECT_COUNTER ?
			compare_text(a->subject.name, b->subject.name) :
			0,
		compare_numbers(distinct_id(x), distinct_id(y)),
		compare_numbers(sign_of(a->excess), sign_of(b->excess)),
		x->object == OBJECT_USER ?
			0 :
			compare_text(a->subject.comm, b->subject.comm),
		compare_numbers(a->suppressed, b->suppressed),
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (order[i])
			return order[i];
	}
	return 0;
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return compare_likeness(a, b) ?:
		       compare_numbers(a->reading->id, b->reading->id);
}

/* Every finding has every key; a family's explanation fills in the nulls. */
static void put_keys(struct finding *finding)
{
	static const char *const optional[] = { "healed",    "origin",
						"root",	     "stack",
						"holds",     "operations",
						"other_side" };
	const struct reading *reading = finding->reading;
	const struct subject *subject = finding->subject;
	struct json_object *json = finding->json, *ids;
	bool named = reading->object == OBJECT_COUNTER ||
		     reading->object == OBJECT_MODULE;

	json_put_text(json, "class", finding_class_name(reading->class));
	json_put_text(json, "cause", reading->cause);
	json_put_text(json, "object", object_names[reading->object]);
	json_put_text(json, "summary", NULL);
	json_put_array(json, "details");
	json_put_number(json, "count", (int64_t)finding->count);
	ids = json_put_array(json, "ids");
	for (size_t i = 0; !named && i < finding->count && i < IDS_SHOWN; i++)
		json_put_number(ids, NULL, finding->members[i].reading->id);
	json_put_text(json, "name", subject->name);
	json_put_number(json, "expected", reading->expected);
	json_put_number(json, "observed", reading->observed);
	json_put_number(json, "excess", finding->excess);
	json_put_number(json, "pid", subject->pid);
	json_put_text(json, "comm", subject->comm);
	json_put_number(json, "uid", subject->uid);
	json_put_number(json, "age_ms", subject->age_ms);
	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		json_put(json, optional[i], NULL);
}

static void add_finding(struct judgement *judgement, const struct pass *pass,
			const struct member *members, size_t count)
{
	enum finding_class class = members->reading->class;
	struct finding finding = {
		.pass = pass,
		.snap = pass->snap,
		.members = members,
		.count = count,
		.reading = members->reading,
		.subject = &members->subject,
		.json = json_put_object(judgement->findings, NULL),
	};

	for (size_t i = 0; i < count; i++)
		finding.excess += members[i].excess;
	put_keys(&finding);
	classes[class].explain(&finding);
	if (count > 1)
		detail(&finding, "like it",
		       "%zu more; the lines above show the first of them all",
		       count - 1);
	judgement->faults++;
	judgement->findings_of[class]++;
	judgement->objects_of[class] += count;
}

/* A refund to the wrong party leaves one counter too high and one too low. */
static bool are_sides(const struct member *low, const struct member *high)
{
	const struct reading *a = low->reading, *b = high->reading;

	return low->excess < 0 && high->excess > 0 && a->class == b->class &&
	       a->cause && !compare_text(a->cause, b->cause) && a->culprit &&
	       a->culprit == b->culprit;
}

static void join_sides(struct judgement *judgement,
		       const struct member *members, size_t count)
{
	for (const struct member *low = members; low < members + count; low++) {
		for (const struct member *high = members;
		     low->reading->culprit && high < members + count; high++) {
			struct json_object *a, *b;

			if (low->suppressed || high->suppressed ||
			    !are_sides(low, high))
				continue;
			a = json_object_array_get_idx(judgement->findings,
						      low->finding);
			b = json_object_array_get_idx(judgement->findings,
						      high->finding);
			if (json_object_object_get(a, "other_side") ||
			    json_object_object_get(b, "other_side"))
				continue;
			json_put_number(a, "other_side",
					(int64_t)high->finding);
			json_put_number(b, "other_side", (int64_t)low->finding);
			judgement->faults--;
		}
	}
}

void collect_findings(struct judgement *judgement, const struct trial *trial,
		      const struct suppressions *suppressions)
{
	ARRAY(struct member) members = { 0 };

	for_each(suspect, trial->suspects) {
		struct member *member;

		if (suspect->ruling != RULING_CONFIRMED ||
		    suspect->reading->class == MAPS_UNREAD)
			continue;
		member = array_add(members);
		member->reading = suspect->reading;
		member->subject =
			subject_of(trial->first.snap, member->reading);
		member->excess = excess_of(member->reading);
		member->suppressed = is_suppressed(suppressions, member);
	}
	array_sort(members, compare_members);

	for (size_t i = 0, next; i < members.count; i = next) {
		const struct member *first = &members.at[i];

		for (next = i; next < members.count &&
			       !compare_likeness(first, &members.at[next]);
		     next++)
			members.at[next].finding = judgement->faults;
		if (first->suppressed)
			judgement->suppressed++;
		else
			add_finding(judgement, &trial->first, first, next - i);
	}
	join_sides(judgement, members.at, members.count);
	free(members.at);
}
