/* SPDX-License-Identifier: GPL-2.0-only */
/* What completes a snapshot just read; snapshot.h has the other lookups. */
#ifndef PERFAUDIT_SNAPSHOT_INDEX_H
#define PERFAUDIT_SNAPSHOT_INDEX_H

#include "snapshot/snapshot.h"

/* Sorts the records, and then fills in their DERIVED members. */
void snapshot_index(struct snapshot *snap);
void snapshot_tally(struct snapshot *snap);

const struct pmu_context *snapshot_pmu_context(const struct snapshot *snap,
					       int64_t context, int type);
const struct slots *snapshot_slots(const struct snapshot *snap, int cpu);
/* A module has only a @name; the others go by @id. */
const struct borrowed *snapshot_borrowed(const struct snapshot *snap,
					 enum what what, int64_t id,
					 const char *name);

#endif
