/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_VIEWS_EVENTS_H
#define PERFAUDIT_VIEWS_EVENTS_H

/* Events chosen by the options, in groups that are the rows of a table. */

#include "views/describe.h"
#include "views/view.h"

struct member {
	const struct event *event, *root;
	struct keeper keeper;
	/* A ring or context that events share counts for the first of them. */
	int64_t ring_bytes, kernel_bytes;
};

struct group {
	const struct member *members; /* originals first, each by id */
	size_t count, originals;
	int64_t bytes;
};

struct events {
	struct table table; /* of the groups */
	ARRAY(struct member) members;
	ARRAY(struct group) groups;
};

/* What the events of a group have in common, beside their holder. */
enum grouping {
	BY_HOLDER, /* this and the next put the largest groups first */
	BY_SITE, /* kind, and the code that opened them */
	BY_PMU, /* and CPU */
	BY_TARGET, /* and CPU */
	BY_EVENT,
};

/* An empty table with the JSON key @name that shows @columns. */
void events_init(struct events *events, const char *name, const char *columns);
void events_free(struct events *events);

/*
 * Adds the events that the view's options choose and that @wanted, if not
 * NULL, accepts. Ends the program if nothing knows the view's pid.
 */
void events_select(struct events *events, const struct view *view,
		   bool (*wanted)(const struct view *, const struct event *));
void events_group(struct events *events, enum grouping grouping);

/* The sum of a column over all members. */
int64_t events_total(const struct events *events, const char *column);

/* "3 events and 40 inherited copies", as scratch text. */
const char *events_summary(const struct events *events);

/* Whether the view's options choose the event. */
struct selection *selection_new(const struct view *view);
bool selection_has(const struct selection *selection,
		   const struct event *event);
void selection_free(struct selection *selection);

/* Holders of the events' files, and how to make them let go. */
void references_init(struct sheet *references);
void references_add(struct sheet *references, const struct snapshot *snap,
		    const struct events *events);
/* For show: what else counts in the reference count of @event. */
void references_add_internal(struct sheet *references,
			     const struct snapshot *snap,
			     const struct event *event);
void references_print(struct view *view, const struct sheet *references);

#endif
