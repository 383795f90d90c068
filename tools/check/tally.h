/* SPDX-License-Identifier: GPL-2.0-only */
/* Who holds each object, by the other records of the same snapshot. */
#ifndef CHECK_TALLY_H
#define CHECK_TALLY_H

#include "check/rule.h"

struct tally {
	int events; /* that hold a reference on it, or a slot of that CPU */
	int listed; /* those of them that are attached */
	int opening; /* those of them that may not hold it yet */
	int leaving; /* references that an exit may be about to drop */
	int clones, aux_users;
	int mappings, aux_mappings; /* that the walk found */
	int event_mappings; /* by the counts of a buffer's events */
	int task_breakpoints, debugger_breakpoints;
	bool superseded; /* the event's thread has made another since */
	/* From a context, and then from each event, to the next on its list. */
	const struct event *next;
};

struct tallies {
	/* Parallel to the snapshot's arrays; use TALLY(). */
	struct tally *events, *contexts, *pmu_contexts, *buffers, *slots,
		*borrowed;
	int opening, breakpoints_on_any_cpu;
	int cpu_pmu_refs; /* as in the header */
};

#define TALLY(pass, array, record) \
	(&(pass)->tallies->array[(record) - (pass)->snap->array.at])

void tally_holders(struct pass *pass);
void tally_free(struct tallies *tallies);

/* The events on a context's list; with @flag, those that have that attribute. */
int64_t count_listed(const struct pass *pass, const struct context *ctx,
		     const char *flag);
/* The listed events and contexts that hold a reference on @item. */
int64_t count_pins(const struct pass *pass, const struct borrowed *item);
struct event_references holders_of(const struct pass *pass,
				   const struct event *event);
/* Mappings in address spaces that the walk did not reach. */
int64_t hidden_mappings(const struct pass *pass, const struct buffer *buffer);
bool context_is_busy(const struct context *ctx);

#endif
