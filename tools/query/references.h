/* SPDX-License-Identifier: GPL-2.0-only */
/* Holders of the events' files, and how to make them let go. */
#ifndef PERFAUDIT_QUERY_REFERENCES_H
#define PERFAUDIT_QUERY_REFERENCES_H

#include "query/events.h"

struct table references_table(void);
void references_add(struct table *references, const struct snapshot *snap,
		    const struct events *events);

/* For show: what else counts in the reference count of @event. */
void references_add_internal(struct table *references,
			     const struct snapshot *snap,
			     const struct event *event);
void references_print(struct view *view, const struct table *references);

#endif
