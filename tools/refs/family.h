/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Picks the command and its descendants out of the records of all processes,
 * and hands their calls to the ledger.
 */
#ifndef REFS_FAMILY_H
#define REFS_FAMILY_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "refs/calls.h"

void family_hit(const struct hit *hit);
void family_record(const struct perf_event_header *record);
void family_read_counts(pid_t pid);
void family_close(void);

#endif
