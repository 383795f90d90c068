/* SPDX-License-Identifier: GPL-2.0-only */
/* Which events the options mean. */
#ifndef PERFAUDIT_QUERY_SELECT_H
#define PERFAUDIT_QUERY_SELECT_H

#include "query/view.h"

/*
 * A flag for each event, in scratch memory. Ends the program if nothing knows
 * the view's pid.
 */
bool *select_events(const struct view *view);

#endif
