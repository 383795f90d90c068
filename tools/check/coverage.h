/* SPDX-License-Identifier: GPL-2.0-only */
/* What a verdict does not cover. */
#ifndef CHECK_COVERAGE_H
#define CHECK_COVERAGE_H

#include "check/audit.h"
#include "lib/json.h"

void collect_not_covered(struct json_object *to, const struct audit *audit);
bool is_not_covered_name(const char *name);

#endif
