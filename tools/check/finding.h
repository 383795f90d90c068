/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups confirmed mismatches into findings. */
#ifndef CHECK_FINDING_H
#define CHECK_FINDING_H

#include "check/audit.h"
#include "check/judgement.h"
#include "check/suppressions.h"

void collect_findings(struct judgement *judgement, const struct audit *audit,
		      const struct suppressions *suppressions);

#endif
