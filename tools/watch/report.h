/* SPDX-License-Identifier: GPL-2.0-only */
/* A run of perfaudit watch, and its reports. */
#ifndef PERFAUDIT_WATCH_REPORT_H
#define PERFAUDIT_WATCH_REPORT_H

#include "lib/message.h"
#include "watch/scope.h"

struct watch {
	struct scope scope;
	struct series series;
	ARRAY(struct budget) budgets;
	double chosen_warmup; /* negative to let the run's length decide */
	int command_status; /* as a shell's $?, if it ended by itself */

	/* Set by watch_judge(). */
	double warmup;
	struct trend trends[NR_PARTS];
};

extern struct watch watch;

/* Once the warm-up is chosen, before the first sample. */
void watch_begin(void);
enum status watch_judge(void);

/* Scratch text such as "perf[812] over 10 s". */
const char *watch_title(void);

#define WATCH_TABLE_LINES (NR_PARTS + 2)
void watch_print_table(void);
void watch_print_report(void);
void watch_print_json(enum status status);
void watch_write_plot(const char *path);

#endif
