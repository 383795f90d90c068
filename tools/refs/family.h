/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Picks the command and its descendants out of the records of all processes,
 * and hands their calls to the ledger.
 */
#ifndef REFS_FAMILY_H
#define REFS_FAMILY_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "refs/ledger.h"

struct family {
	const struct probes *probes;
	struct count_field counter;
	struct ledger ledger;
	/* The tracer, whose one child is the command. */
	uint32_t founder;
	void *processes;
	/* A bit per pid; it stays set until a stranger gets the pid. */
	unsigned char *members;
	int64_t nr_processes;
};

void family_init(struct family *family, const struct probes *probes,
		 struct count_field counter);
void family_record(const struct perf_event_header *record, void *data);
void family_read_counts(struct family *family, pid_t pid);
void family_close(struct family *family);

#endif
