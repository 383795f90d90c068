// SPDX-License-Identifier: GPL-2.0-only
/* The life of an answer: load, print its parts, say what it lacks. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "checks/finding.h"
#include "views/describe.h"
#include "views/view.h"

#define PIDS_SUGGESTED 8

static void note_limits(struct view *view)
{
	struct json_object *limits = json_put_array(view->json, "not_covered");
	const struct snapshot *snap = view->snap;
	int64_t unread = 0;

	remark_on_census(limits, snap);
	for_each(feature, snap->features)
		if (feature->name &&
		    strstr(view->syntax->features, feature->name))
			json_put_remark(limits, feature->name,
					!feature->available,
					scratch("%s, which needs %s",
						feature->name,
						feature->needs ?: "?"));
	for_each(task, snap->tasks)
		unread += task->maps_unread;
	remark_on_unread_maps(limits, unread);
}

void view_open(struct view *view, const struct table *main)
{
	if (view->option[OPT_LIST_COLUMNS]) {
		table_print_columns(main);
		exit(finish_output(STATUS_CLEAN));
	}
	/* It has no rows yet, so this only refuses unknown columns. */
	view->json = json_new();
	table_put(main, &view->format, view->json);
	json_object_object_del(view->json, main->name);

	view->main = main;
	view->snap = snapshot_load(view->option[OPT_FROM]);
	json_put_flag(view->json, "complete", view->snap->header.complete);
	note_limits(view);
}

static void warn(const struct view *view, const char *text)
{
	if (view->bare || view->format.json)
		complain("%s", text);
	else
		puts(text);
}

void view_remarks(const struct view *view, const char *key, const char *label)
{
	struct json_object *list = json_object_object_get(view->json, key);

	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct json_object *text =
			json_object_object_get(json_object_array_get_idx(list,
									 i),
					       "text");

		warn(view,
		     scratch("%s: %s", label, json_object_get_string(text)));
	}
}

int view_close(struct view *view, int status)
{
	const char *gaps;

	if (!view->format.json)
		view_remarks(view, "not_covered", "Not covered");
	gaps = snapshot_gaps(view->snap);
	if (gaps) {
		warn(view,
		     scratch("Incomplete snapshot (%s): something may be missing here. %s",
			     gaps,
			     view->snap->live ? "Ask again." :
						"Take another."));
		status = STATUS_INCONCLUSIVE;
	}
	if (view->format.json && !view->json_printed)
		json_print(view->json);
	else
		json_object_put(view->json);
	snapshot_free(view->snap);
	free(view->filters.at);
	return status;
}

void view_say(const struct view *view, const char *format, ...)
{
	va_list args;

	if (view->format.json || view->bare)
		return;
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

static bool is_blank(const struct table *table, size_t column)
{
	const struct column *about = &table->columns[column];
	const char *nothing = strcmp(about->name, "CGROUP") ? NULL : "/";

	for (size_t i = 0; i < table->nr_rows; i++) {
		struct cell cell =
			table->cell(table, table->rows + i * table->row_size,
				    column);

		if (cell.text ?
			    compare_text(cell.text, nothing) :
			    about->type != COLUMN_TEXT && known(cell.number))
			return false;
	}
	return true;
}

/* Columns such as NS_PID and CGROUP take room only where they say something. */
static char *filled_columns(const struct table *table)
{
	char *names = xstrdup(table->defaults), *rest = names;
	char *filled = xcalloc(strlen(names) + 1, 1), *end = filled;

	while (rest) {
		const char *name = strsep(&rest, ",");

		if (end == filled)
			end = stpcpy(end, name);
		else if (!is_blank(table, table_column(table, name)))
			end = stpcpy(stpcpy(end, ","), name);
	}
	free(names);
	return filled;
}

static void print_rows(const struct view *view, const struct table *table,
		       struct table_options format, size_t limit)
{
	struct table trimmed = *table;
	char *filled = NULL;

	if (!view->bare) {
		filled = filled_columns(table);
		trimmed.defaults = filled;
		format.limit = view->option[OPT_ALL] ? 0 : limit;
	}
	table_print(&trimmed, &format);
	if (format.limit && table->nr_rows > format.limit)
		printf("... and %zu more; --all shows them\n",
		       table->nr_rows - format.limit);
	free(filled);
}

/* 0 unless the output is a terminal. */
static size_t terminal_lines(void)
{
	struct winsize screen;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen))
		return 0;
	return screen.ws_row > 4 ? screen.ws_row : SCREEN_LINES;
}

static struct table_options format_of(const struct view *view,
				      const struct table *table)
{
	if (table == view->main)
		return view->format;
	return (struct table_options){ .bytes = view->format.bytes,
				       .json = view->format.json };
}

/* JSON has room for every column of a sheet. */
static struct table in_full(const struct view *view, const struct table *table)
{
	struct table whole = *table;

	if (table->cell == sheet_cell && !format_of(view, table).output)
		whole.defaults = NULL;
	return whole;
}

void view_table(const struct view *view, const char *title,
		const struct table *table)
{
	struct table_options format = format_of(view, table);
	struct table whole = in_full(view, table);

	if (format.json) {
		table_put(&whole, &format, view->json);
	} else if (table->nr_rows && (!view->bare || table == view->main)) {
		size_t lines = MAX(terminal_lines(), SCREEN_LINES);

		view_say(view, "%s%s", title ? "\n" : "", title ?: "");
		print_rows(view, table, format,
			   view->syntax->rows * lines / SCREEN_LINES);
	}
}

void view_last_table(struct view *view, const char *title,
		     const struct table *table)
{
	struct table_options format = format_of(view, table);
	struct table whole = in_full(view, table);

	if (!format.json) {
		view_table(view, title, table);
		return;
	}
	format.members = view->json;
	table_print(&whole, &format);
	view->json_printed = true;
}

void view_listing(struct view *view, const struct table *table)
{
	size_t lines = terminal_lines();

	if (view->format.json) {
		view->main = table;
		view_last_table(view, NULL, table);
		return;
	}
	/* Leaves room for the heading, the last line and the prompt. */
	print_rows(view, table, view->format, lines ? lines - 3 : 0);
}

void view_fail_pid(const struct view *view)
{
	const char *valid = "";
	int listed = 0;

	for_each(task, view->snap->tasks) {
		if (task->pid != task->tid)
			continue;
		if (task->ns_pid == view->pid)
			fail("no process %d on the host; %s has that pid in its container",
			     task->ns_pid,
			     printable(named(task->comm, task->pid)));
		if (task_uses_perf(task) && ++listed <= PIDS_SUGGESTED)
			valid = scratch("%s %d", valid, task->pid);
	}
	fail("no process %" PRId64
	     "; any live pid will do, and perf is used by%s%s",
	     view->pid, listed ? valid : " none",
	     listed > PIDS_SUGGESTED ? " and more ('perfaudit list tasks')" :
				       "");
}
