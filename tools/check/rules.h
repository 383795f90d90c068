/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables of rules. Each ends with an empty row. Saved snapshots tell rules
 * of one class and object apart by their order, so a new one goes after those.
 */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "check/tally.h"

extern const struct rule event_rules[], context_rules[], buffer_rules[];
extern const struct rule global_rules[], borrowed_rules[];
extern const struct rule user_rules[], pinned_rules[];

#endif
