/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_VIEWS_VIEW_H
#define PERFAUDIT_VIEWS_VIEW_H

/*
 * What overview, list, show, who, why and slots share. A command describes its
 * answer once; these functions turn it into text or JSON.
 */

#include <inttypes.h>

#include "output/json.h"
#include "output/message.h"
#include "output/table.h"
#include "output/text.h"
#include "snapshot/snapshot.h"

enum view_option {
	OPT_PID,
	OPT_UID,
	OPT_PROBE,
	OPT_FILE,
	OPT_MODULE,
	OPT_CGROUP,
	OPT_PMU,
	OPT_FILTER,
	OPT_TREE,
	OPT_PAGES,
	OPT_RINGS,
	OPT_AUX,
	OPT_OUTPUT,
	OPT_SORT,
	OPT_NOHEADINGS,
	OPT_RAW,
	OPT_BYTES,
	OPT_LIST_COLUMNS,
	OPT_ALL,
	OPT_JSON,
	OPT_FROM,
	OPT_HELP,
	NR_VIEW_OPTIONS
};

#define OPTION(name) (1U << OPT_##name)
#define OPTIONS(first, last) (2 * OPTION(last) - OPTION(first))

/* What an answer may take unless the terminal is taller. */
#define SCREEN_LINES 30

struct syntax {
	const char *usage, *examples;
	unsigned int options; /* beside OPT_OUTPUT to OPT_HELP */
	bool operand;
	size_t rows; /* of each table, on a screen of SCREEN_LINES */
	/* Names the features without which its answer is partial. */
	const char *features;
};

struct view {
	const struct syntax *syntax;
	/* The argument of each option: "" for a flag, NULL if not given. */
	const char *option[NR_VIEW_OPTIONS];
	const char *operand;
	ARRAY(const char *) filters;
	int64_t pid, uid; /* or ABSENT */
	struct table_options format;
	/* Only the main table is printed, and all of it: a script reads it. */
	bool bare;

	struct snapshot *snap;
	const struct table *main;
	struct json_object *json;
	bool json_printed;
};

/* Exits after --help or a usage error. */
void view_parse(struct view *view, const struct syntax *syntax, int argc,
		char **argv);

/* Loads the snapshot. -o, --sort and --list-columns apply to @main. */
void view_open(struct view *view, const struct table *main);

/* Says what the view lacks, prints JSON, and returns the exit status. */
int view_close(struct view *view, int status);

/* A line of the text form. */
void view_say(const struct view *view, const char *format, ...) PRINTF(2, 3);

/* A part of both forms. In text it is cut to fit a screen; @title may be NULL. */
void view_table(const struct view *view, const char *title,
		const struct table *table);

/* The same where nothing follows in JSON, whose rows need not be kept then. */
void view_last_table(struct view *view, const char *title,
		     const struct table *table);

/* Prints the remarks that the JSON form has under @key. */
void view_remarks(const struct view *view, const char *key, const char *label);

/* The whole answer, which is cut only on a terminal. */
void view_listing(struct view *view, const struct table *table);

/* Ends the program with a message that lists pids that would do. */
noreturn void view_fail_pid(const struct view *view);

#define TEXT(value) ((struct cell){ .text = (value), .number = ABSENT })
#define NUMBER(value) ((struct cell){ .number = (value) })

/* A table that keeps its cells. Start with SHEET(), end with sheet_free(). */
struct sheet {
	struct table table;
	ARRAY(struct cell) cells;
};

#define SHEET(key, all_columns, shown)                         \
	{                                                      \
		.table = {                                     \
			.name = (key),                         \
			.columns = (all_columns),              \
			.nr_columns = ARRAY_SIZE(all_columns), \
			.defaults = (shown)                    \
		}                                              \
	}

/* Copies one cell per column. */
void sheet_add(struct sheet *sheet, const struct cell *cells);
void sheet_free(struct sheet *sheet);
struct cell sheet_cell(const struct table *table, const void *row,
		       size_t column);

#endif
