/* SPDX-License-Identifier: GPL-2.0-only */
/* What the reader needs of index.c; snapshot.h has the lookups. */
#ifndef PERFAUDIT_SNAPSHOT_INDEX_H
#define PERFAUDIT_SNAPSHOT_INDEX_H

#include "snapshot/snapshot.h"

/* Sorts the records of a snapshot just read, and fills in derived members. */
void snapshot_index(struct snapshot *snap);

#endif
