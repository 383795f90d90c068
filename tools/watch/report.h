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

/* Once the warm-up is chosen, before the first sample. */
void watch_begin(struct watch *watch);
enum status watch_judge(struct watch *watch);

/* Scratch text such as "perf[812] over 10 s". */
const char *watch_title(const struct watch *watch);

#define WATCH_TABLE_LINES (NR_PARTS + 2)
void watch_print_table(const struct watch *watch);
void watch_print_report(const struct watch *watch);
void watch_print_json(const struct watch *watch, enum status status);
void watch_write_plot(const struct watch *watch, const char *path);

void csv_print_heading(FILE *out);
void csv_print_sample(FILE *out, const struct sample *sample);

#endif
