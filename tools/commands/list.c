// SPDX-License-Identifier: GPL-2.0-only
/* One row per object, filtered, and as a tree on request. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "snapshot/fields.h"
#include "views/events.h"

/* A copy, its original and that one's leader. */
#define TREE_LEVELS 3

static const struct syntax syntax = {
	.usage =
		"perfaudit list [events|tasks|contexts|buffers|users] [OPTION...]\n"
		"List one kind of object; events by default. --probe, --file, --module,\n"
		"--cgroup and --pmu apply to events.",
	.examples =
		"  perfaudit list --pid 812 --tree\n"
		"  perfaudit list -Q STALE=1 -n -o ID,PID\n"
		"  perfaudit list -Q 'KIND=uprobe:*' -o +AGE,OPENED_AT --sort -AGE\n"
		"  perfaudit list buffers --uid 1000 --json\n",
	.options = OPTIONS(PID, TREE),
	.operand = true,
	.features = "",
};

/* All but events show their records as they are. The first column is the key. */
static const struct object {
	const char *name, *record, *columns;
	const char *above[2]; /* columns that name a row's parent in a tree */
} objects[] = {
	{ "events",
	  NULL,
	  "ID,KIND,STATE,CPU,TARGET,HOLDER,PID,NS_PID,RINGS",
	  { "PARENT", "LEADER" } },
	{ "tasks",
	  "task",
	  "TID,PID,NS_PID,COMM,UID,WATCHING,OPENED,HELD,PINNED_VM,MEMLOCK,CGROUP",
	  { "PID" } },
	{ "contexts",
	  "context",
	  "ID,CPU,PMU,TID,COMM,TASK_STATE,NR_EVENTS,REFCOUNT,PARENT",
	  { "PARENT" } },
	{ "buffers", "buffer",
	  "ID,DATA_PAGES,AUX_PAGES,UID,USER_PAGES,PINNED_PAGES,PID,COMM,MMAP_COUNT" },
	{ "users", "user",
	  "UID,COUNTER,CHARGED,IN_BUFFERS,ALLOWANCE,LOCKED_VM" },
};

struct filter {
	size_t column;
	const char *glob;
	bool negated;
};

struct line {
	const void *row;
	/* The keys from the top of its tree down to its own; then ABSENT. */
	int64_t path[TREE_LEVELS];
	unsigned int depth;
};

struct listing {
	const struct object *object;
	struct events events;
	struct table all;
	ARRAY(struct column) columns;
	ARRAY(struct filter) filters;
	ARRAY(struct line) lines;
};

static const struct object *object_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		if (!strcmp(objects[i].name, name))
			return &objects[i];
	fail_usage("cannot list '%s'; there are events, tasks, contexts, buffers and users",
		   printable(name));
}

static struct cell record_cell(const struct table *table, const void *row,
			       size_t column)
{
	const struct record_kind *kind = table->context;

	if (table->columns[column].type == COLUMN_TEXT)
		return TEXT(field_text(&kind->fields[column], row));
	return NUMBER(field_number(&kind->fields[column], row));
}

static void describe_records(struct listing *listing)
{
	static const enum column_type types[] = {
		[FIELD_INT] = COLUMN_NUMBER, [FIELD_INT64] = COLUMN_NUMBER,
		[FIELD_FLAG] = COLUMN_FLAG,  [FIELD_TEXT] = COLUMN_TEXT,
		[FIELD_WORD] = COLUMN_TEXT,
	};
	const struct record_kind *kind =
		record_kind_named(listing->object->record);

	for (size_t i = 0; i < kind->nr_fields; i++) {
		char *name = xstrdup(kind->fields[i].name);

		for (char *letter = name; *letter; letter++)
			*letter = (char)toupper(*letter);
		*array_add(listing->columns) =
			(struct column){ name, types[kind->fields[i].type],
					 kind->fields[i].help };
	}
	listing->all = (struct table){ .name = listing->object->name,
				       .columns = listing->columns.at,
				       .nr_columns = kind->nr_fields,
				       .defaults = listing->object->columns,
				       .row_size = kind->size,
				       .context = kind,
				       .cell = record_cell };
}

static void add_filter(struct listing *listing, const char *test)
{
	size_t length = strcspn(test, "!=");
	bool negated = test[length] == '!';

	if (test[length + negated] != '=')
		fail_usage("--filter takes COLUMN=GLOB or COLUMN!=GLOB, not '%s'",
			   printable(test));
	*array_add(listing->filters) = (struct filter){
		table_column(&listing->all, scratch("%.*s", (int)length, test)),
		test + length + negated + 1, negated
	};
}

static bool passes(const struct table *table, const void *row,
		   const struct filter *filter)
{
	enum column_type type = table->columns[filter->column].type;
	struct cell cell = table->cell(table, row, filter->column);
	const char *text = cell.text ?: "";

	if (type == COLUMN_FLAG)
		text = or_zero(cell.number) ? "yes" : "no";
	else if (type != COLUMN_TEXT && known(cell.number))
		text = scratch("%" PRId64, cell.number);
	return !fnmatch(filter->glob, text, 0) != filter->negated;
}

static int64_t number_at(const struct table *table, const void *row,
			 const char *column)
{
	return table->cell(table, row, table_column(table, column)).number;
}

static bool has_number(const struct record_kind *kind, const void *record,
		       const char *key, int64_t number)
{
	const struct field *field = field_named(kind, key);

	return field && field_number(field, record) == number;
}

static bool is_chosen(const struct view *view, const struct record_kind *kind,
		      const void *record)
{
	const struct task *task = record;

	if (known(view->uid) && !has_number(kind, record, "uid", view->uid))
		return false;
	if (known(view->pid))
		return has_number(kind, record, "pid", view->pid) ||
		       has_number(kind, record, "tid", view->pid);
	return strcmp(kind->name, "task") != 0 || task_uses_perf(task) ||
	       or_zero(task->pinned_vm);
}

static void choose_lines(struct listing *listing, const struct view *view)
{
	const struct table *all = &listing->all;
	const char *columns = listing->object->columns;
	size_t key =
		table_column(all, scratch("%.*s", (int)strcspn(columns, ","),
					  columns));
	bool pid_seen = snapshot_task(view->snap, view->pid);

	for (size_t i = 0; i < all->nr_rows; i++) {
		const void *row = all->rows + i * all->row_size;
		bool wanted = !listing->object->record ||
			      is_chosen(view, all->context, row);

		pid_seen |= wanted;
		for_each(filter, listing->filters)
			wanted = wanted && passes(all, row, filter);
		if (wanted)
			*array_add(listing->lines) = (struct line){
				row,
				{ all->cell(all, row, key).number, ABSENT,
				  ABSENT }
			};
	}
	if (known(view->pid) && listing->object->record && !pid_seen)
		view_fail_pid(view);
}

static int compare_paths(const void *left, const void *right)
{
	const struct line *a = left, *b = right;
	int order = 0;

	for (size_t i = 0; i < TREE_LEVELS && !order; i++)
		order = compare_numbers(a->path[i], b->path[i]);
	return order;
}

/* A row whose parent is filtered out stands at the top. */
static const struct line *line_above(const struct listing *listing,
				     const struct line *line)
{
	const char *const *above = listing->object->above;
	struct line key = { .path = { ABSENT, ABSENT, ABSENT } };

	for (size_t i = 0; i < 2 && above[i] && !known(key.path[0]); i++)
		key.path[0] = number_at(&listing->all, line->row, above[i]);
	if (key.path[0] == line->path[0])
		return NULL;
	return bsearch(&key, listing->lines.at, listing->lines.count,
		       sizeof(key), compare_paths);
}

static void arrange_tree(struct listing *listing)
{
	struct line *tree = xcalloc(listing->lines.count, sizeof(*tree));

	for_each(line, listing->lines) {
		struct line *placed = &tree[line - listing->lines.at];
		const struct line *above = line;

		*placed = *line;
		while (placed->depth < TREE_LEVELS - 1 &&
		       (above = line_above(listing, above))) {
			memmove(placed->path + 1, placed->path,
				++placed->depth * sizeof(*placed->path));
			placed->path[0] = above->path[0];
		}
	}
	free(listing->lines.at);
	listing->lines.at = tree;
	array_sort(listing->lines, compare_paths);
}

static struct cell line_cell(const struct table *table, const void *row,
			     size_t column)
{
	const struct table *all = table->context;

	return all->cell(all, ((const struct line *)row)->row, column);
}

static unsigned int line_depth(const struct table *table, const void *row)
{
	return ((const struct line *)row)->depth;
}

static void check_options(const struct view *view,
			  const struct listing *listing)
{
	const struct object *object = listing->object;

	if (view->option[OPT_TREE] && !object->above[0])
		fail_usage("%s form no tree; events, tasks and contexts do",
			   object->name);
	if (view->option[OPT_TREE] && view->option[OPT_SORT])
		fail_usage("a tree has its own order; give --tree or --sort");
	if (!object->record)
		return;
	for (int option = OPT_PROBE; option <= OPT_PMU; option++)
		if (view->option[option])
			fail_usage("only --pid, --uid and --filter choose among %s",
				   object->name);
	if (known(view->pid))
		table_column(&listing->all, "PID");
	if (known(view->uid))
		table_column(&listing->all, "UID");
}

static void load_rows(struct listing *listing, const struct view *view)
{
	if (listing->object->record) {
		const struct array *records =
			snapshot_array(view->snap, listing->all.context);

		listing->all.rows = records->at;
		listing->all.nr_rows = records->count;
	} else {
		events_select(&listing->events, view, NULL);
		events_group(&listing->events, BY_EVENT);
		listing->all = listing->events.table;
	}
}

static void listing_free(struct listing *listing)
{
	events_free(&listing->events);
	for_each(column, listing->columns)
		free((void *)column->name);
	free(listing->columns.at);
	free(listing->filters.at);
	free(listing->lines.at);
}

int command_list(int argc, char **argv)
{
	struct listing listing = { 0 };
	struct table table;
	struct view view;

	view_parse(&view, &syntax, argc, argv);
	listing.object = object_named(view.operand ?: "events");
	events_init(&listing.events, "events", objects->columns);
	listing.all = listing.events.table;
	if (listing.object->record)
		describe_records(&listing);
	check_options(&view, &listing);
	for_each(test, view.filters)
		add_filter(&listing, *test);
	view_open(&view, &listing.all);

	load_rows(&listing, &view);
	choose_lines(&listing, &view);
	table = listing.all;
	if (view.option[OPT_TREE]) {
		arrange_tree(&listing);
		table.depth = line_depth;
	}
	table.rows = listing.lines.at;
	table.nr_rows = listing.lines.count;
	table.row_size = sizeof(struct line);
	table.context = &listing.all;
	table.cell = line_cell;
	view_listing(&view, &table);
	listing_free(&listing);
	return view_close(&view, STATUS_CLEAN);
}
