/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands use: judge snapshots, and report what came of it. */
#ifndef CHECKS_JUDGE_H
#define CHECKS_JUDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "output/message.h"

struct json_object;
struct snapshot;
struct suppressions;

enum finding_class {
	LEAKED_EVENT,
	VANISHED_EVENT,
	DANGLING_FILE,
	LEAKED_CONTEXT,
	LEAKED_BUFFER,
	EVENT_REFCOUNT,
	CONTEXT_REFCOUNT,
	PMU_CONTEXT_REFCOUNT,
	BUFFER_REFCOUNT,
	LIST_COUNT,
	MAPPING_COUNT,
	BAD_CHARGE,
	USER_DRIFT,
	PINNED_DRIFT,
	GLOBAL_COUNT,
	BREAKPOINT_SLOTS,
	MODULE_REFCOUNT,
	LEAKED_TASK,
	LEAKED_CGROUP,
	NR_FINDING_CLASSES
};

struct judgement {
	enum status verdict; /* never STATUS_TROUBLE */
	/* Why it is inconclusive: a stable name and raw text, else NULL. */
	char *reason, *explanation;
	int passes;
	/* Findings that are not suppressed, and the objects that they cover. */
	size_t findings_of[NR_FINDING_CLASSES];
	size_t objects_of[NR_FINDING_CLASSES];
	/* The findings, with the two sides of one fault as one. */
	size_t faults;
	size_t suppressed, set_aside;
	/* The sum of what is not covered, and of that which is not accepted. */
	int64_t not_judged, not_accepted;
	/* Arrays of the objects that docs/findings.md describes. */
	struct json_object *findings, *not_covered, *notes;
};

const char *finding_class_name(enum finding_class class);

/*
 * Judges the running kernel as of @first, a fresh capture that stays the
 * caller's. Takes further captures, for up to a few seconds, only if something
 * needs confirming. Leaves out what was set aside. @suppressions may be NULL.
 */
void judge_live(struct judgement *judgement, const struct snapshot *first,
		const struct suppressions *suppressions);

/* Judges the last of @count snapshots of one boot, sorted by time. */
void judge_saved(struct judgement *judgement,
		 const struct snapshot *const *snapshots, size_t count,
		 const struct suppressions *suppressions);

/* Judges all that is wrong now, and unless that is inconclusive sets it aside. */
void judge_and_clear(struct judgement *judgement, const struct snapshot *first);

/* Turns "clean" into "inconclusive" if something not covered is not accepted. */
void judge_strictly(struct judgement *judgement);

/* Prints the records with which a saved @first can be judged alone. */
void judge_confirm(const struct snapshot *first, FILE *out);

void judgement_free(struct judgement *judgement);

/* Ends the program with a message if the file is unusable. */
struct suppressions *suppressions_read(const char *path);
void suppressions_free(struct suppressions *suppressions);

#endif
