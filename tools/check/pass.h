/* SPDX-License-Identifier: GPL-2.0-only */
/* Applies every rule to one snapshot. */
#ifndef CHECK_PASS_H
#define CHECK_PASS_H

#include "check/rule.h"

/* Once @snap is freed, only the rules and numbers of the readings may be used. */
void pass_take(struct pass *pass, const struct snapshot *snap, int64_t old_seq);
void pass_free(struct pass *pass);

/* The reading of the same count on the same object, or NULL. */
const struct reading *pass_find(const struct pass *pass,
				const struct reading *like);
/* The same among the records that the tools added to @snap, taken as @class. */
const struct suspect *saved_reading(const struct snapshot *snap,
				    const struct reading *like,
				    enum finding_class class);

#endif
