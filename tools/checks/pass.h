/* SPDX-License-Identifier: GPL-2.0-only */
/* One snapshot, measured against every invariant. */
#ifndef CHECKS_PASS_H
#define CHECKS_PASS_H

#include "checks/judge.h"
#include "snapshot/snapshot.h"

/* Slack that explains any count, and can still be added to. */
#define UNBOUNDED (INT64_C(1) << 40)

/* Confirmed like a finding, but it can only make the verdict inconclusive. */
#define MAPS_UNREAD NR_FINDING_CLASSES

enum object {
	OBJECT_EVENT,
	OBJECT_CONTEXT,
	OBJECT_PMU_CONTEXT,
	OBJECT_BUFFER,
	OBJECT_USER,
	OBJECT_PROCESS,
	OBJECT_COUNTER,
	OBJECT_CPU,
	OBJECT_MODULE,
	OBJECT_TASK,
	OBJECT_CGROUP,
};

extern const char *const object_names[];

/* One invariant on one object. One that holds exactly has no reading. */
struct reading {
	/* These four find it again in another pass. */
	enum finding_class class;
	enum object object;
	int64_t id, part;

	const char *cause;
	/* In the snapshot; NULL for a user or process that is gone. */
	const void *record;
	int64_t expected, observed;
	/* The surplus and the deficit that running calls can explain. */
	int64_t above, below;
	/* The surplus that is legal even at rest. */
	int64_t tolerance;
	/* The part of the discrepancy that the baseline already had. */
	int64_t old;
	/* Changes while a teardown that involves the object gets on. */
	int64_t progress;
	/* An event that the module has never seen could explain a surplus. */
	bool unseen;

	/* What the ledger saw happen, which needs no confirming; else 0. */
	int64_t witnessed;
	const struct operation *culprit;
};

/* What the other records say of an event, context or buffer. */
struct tally {
	int64_t events; /* that hold a reference on it */
	int64_t listed; /* those of them that are attached */
	int64_t clones, aux_users;
	int64_t mappings, aux_mappings; /* that the walk found */
	int64_t event_mappings; /* by the counts of a buffer's events */
	int64_t opening; /* events that may not hold it yet */
	int64_t leaving; /* references that an exit may be about to drop */
};

struct pass {
	const struct snapshot *snap;
	/* Operations up to this one belong to the baseline. */
	int64_t old_seq;
	ARRAY(struct reading) readings;
	/* Objects with a surplus that nothing in the snapshot can decide. */
	int64_t debugger_slots, foreign_references, older_references;
	/* Parallel to the snapshot's arrays; use TALLY(). */
	struct tally *events, *contexts, *pmu_contexts, *buffers;
};

#define TALLY(pass, array, record) \
	(&(pass)->array[(record) - (pass)->snap->array.at])

/* Once @snap is freed, only the numbers of the readings may be used. */
void pass_take(struct pass *pass, const struct snapshot *snap, int64_t old_seq);
void pass_free(struct pass *pass);
void pass_add(struct pass *pass, const struct reading *reading);
const struct reading *pass_find(const struct pass *pass,
				const struct reading *like);

/* Observed minus expected, without what is legal or old. */
int64_t reading_excess(const struct reading *reading);
/* 1 or -1 if no running call can explain the excess, else 0. */
int reading_proves(const struct reading *reading);

static inline int sign_of(int64_t number)
{
	return (number > 0) - (number < 0);
}

/* The id of an object that has only a name. */
int64_t id_of_name(const char *name);

/* tally.c */
void tally_holders(struct pass *pass);
bool context_is_busy(const struct context *context);
/* Mappings in address spaces that the walk did not reach. */
int64_t hidden_mappings(const struct pass *pass, const struct buffer *buffer);

/* The families of invariants. */
void check_events(struct pass *pass);
void check_contexts(struct pass *pass);
void check_buffers(struct pass *pass);
void check_users(struct pass *pass);
void check_pinned(struct pass *pass);
void check_globals(struct pass *pass);
void check_borrowed(struct pass *pass);

#endif
