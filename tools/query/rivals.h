/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_QUERY_RIVALS_H
#define PERFAUDIT_QUERY_RIVALS_H

#include "query/events.h"

/* Says why each of the first few @starved events is short of a counter. */
void rivals_explain(const struct view *view, const struct events *starved);

#endif
