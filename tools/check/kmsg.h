/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's log: its warnings during a run, and our findings for its readers. */
#ifndef CHECK_KMSG_H
#define CHECK_KMSG_H

#include "check/judge.h"

/* Positioned at the log's end; -1 if it cannot be read. */
int kmsg_open(void);

/* Closes @log, and puts the warnings since then into @judgement. */
void kmsg_add_warnings(int log, struct judgement *judgement,
		       const struct suppressions *suppressions);

void kmsg_write_findings(const struct judgement *judgement);

#endif
