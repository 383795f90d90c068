/* SPDX-License-Identifier: GPL-2.0-only */
/* Whom a reading is about, and what memory a leak keeps. */
#ifndef CHECK_SUBJECT_H
#define CHECK_SUBJECT_H

#include "check/rule.h"
#include "lib/json.h"

/* Who made the object or is charged for it. Any member may be unknown. */
struct subject {
	const char *name, *comm;
	int64_t uid, age_ms, pid;
};

/* One object of a finding. */
struct member {
	const struct reading *reading;
	struct subject subject;
	int64_t excess;
	const char *driver; /* at fault, where its class says that one is */
	bool suppressed;
	size_t finding; /* its place in the judgement */
};

struct subject subject_of(const struct snapshot *snap,
			  const struct reading *reading);

/* Puts what the leaked @members keep into @json, and returns it in words. */
const char *sum_holds(const struct snapshot *snap, const struct member *members,
		      size_t count, struct json_object *json);

#endif
