/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns confirmed readings into findings that argue their case. */
#ifndef CHECKS_FINDING_H
#define CHECKS_FINDING_H

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "checks/trial.h"
#include "output/json.h"
#include "output/text.h"
#include "snapshot/notes.h"

/* Who made the object or is charged for it. Any member may be unknown. */
struct subject {
	const char *name, *comm;
	int64_t uid, age_ms;
	int pid;
};

struct member {
	const struct reading *reading;
	struct subject subject;
	int64_t excess;
	bool suppressed;
	size_t finding; /* its place in the judgement */
};

/* Like discrepancies. @reading and @subject are those of the first. */
struct finding {
	const struct pass *pass;
	const struct snapshot *snap;
	const struct member *members;
	size_t count;
	const struct reading *reading;
	const struct subject *subject;
	int64_t excess;
	struct json_object *json;
};

/* Fills in the findings of @judgement and their counts. */
void collect_findings(struct judgement *judgement, const struct trial *trial,
		      const struct suppressions *suppressions);

/* The discrepancy that a finding reports. */
int64_t excess_of(const struct reading *reading);

struct record_kind;
void put_fields(struct json_object *to, const struct record_kind *kind,
		const void *record, bool with_nulls);

/* These take raw text. */
void headline(struct finding *finding, const char *format, ...) PRINTF(2, 3);
void detail(struct finding *finding, const char *label, const char *format, ...)
	PRINTF(3, 4);

/* The headline for a count that is off: "@what has 1 @noun too many". */
void headline_miscount(struct finding *finding, const char *what,
		       const char *noun);

/* origin.c. Words are scratch text. */
struct subject subject_of(const struct snapshot *snap,
			  const struct reading *reading);
const char *age_words(int64_t ms);
void detail_origin(struct finding *finding, const struct event *event);
/* Says what memory the leaked objects keep. */
void detail_holds(struct finding *finding);

/* Each family explains its own classes. */
void explain_leaked_event(struct finding *finding);
void explain_freed_event(struct finding *finding);
void explain_event_refcount(struct finding *finding);
void explain_leaked_context(struct finding *finding);
void explain_context_count(struct finding *finding);
void explain_leaked_buffer(struct finding *finding);
void explain_buffer_refcount(struct finding *finding);
void explain_mapping_count(struct finding *finding);
void explain_bad_charge(struct finding *finding);
void explain_user_drift(struct finding *finding);
void explain_pinned_drift(struct finding *finding);
void explain_global_count(struct finding *finding);
void explain_breakpoint_slots(struct finding *finding);
void explain_module_refcount(struct finding *finding);
void explain_leaked_borrowed(struct finding *finding);

/* coverage.c */
void collect_not_covered(struct json_object *to, const struct trial *trial);
/* Returns the name if some verdict may have it as not covered, else NULL. */
const char *not_covered_name(const char *name);

/* suppressions.c */
bool is_accepted(const struct suppressions *suppressions, const char *name);
bool is_suppressed(const struct suppressions *suppressions,
		   const struct member *member);

#endif
