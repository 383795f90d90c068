/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture: walk to bring the ledger up to date, then copy what it knows. */
#ifndef PERFAUDIT_CAPTURE_CAPTURE_H
#define PERFAUDIT_CAPTURE_CAPTURE_H

#include "capture/pool.h"

enum pa_purpose {
	PA_FOR_LOADING, /* adopts what the walks reach, and no more */
	PA_FOR_TABLE, /* or for nobody, to repair the ledger */
	PA_FOR_SNAPSHOT, /* after which the losses so far count as reported */
	PA_FOR_COUNTS, /* the same, with a few descriptors of each event */
};

/* @shown has a bit for each kind of record that the caller will read. */
struct pa_pool *pa_capture(enum pa_purpose purpose, unsigned long shown);
void pa_capture_and_discard(enum pa_purpose purpose);
void pa_repair_start(void);
void pa_repair_stop(void);

#endif
