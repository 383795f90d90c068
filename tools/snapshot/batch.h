/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_BATCH_H
#define PERFAUDIT_SNAPSHOT_BATCH_H

/* Cuts a stream into lines and parses them, a batch at a time. */

#include "snapshot/parse.h"

struct batch {
	ARRAY(struct line) lines;
	int error; /* errno of a read that failed */
	bool unfinished; /* the input ends within the last line */

	/* Private. */
	FILE *in;
	char *buffer;
	size_t start, end; /* what is read and not yet cut */
	size_t total;
	void *records;
	ARRAY(struct worker) workers;
	_Atomic size_t next_line;
};

void batch_open(struct batch *batch, FILE *in, struct strings *strings);

/* Replaces the lines with the next ones; false if there are none. */
bool batch_next(struct batch *batch);
void batch_close(struct batch *batch);

#endif
