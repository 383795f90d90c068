// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening a file takes a capture, which then belongs to that open file alone:
 * a slow reader holds nothing but its own copy, and the module.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "capture/capture.h"
#include "publish/debugfs.h"
#include "publish/fields.h"
#include "publish/lockdown.h"
#include "publish/openers.h"
#include "publish/trace.h"
#include "publish/trial.h"
#include "publish/watch.h"

#define ALL_RECORDS (BIT(PA_RECORDS) - 1)

static const struct view {
	const char *name;
	unsigned long records;
	enum pa_purpose purpose;
	const char *columns; /* each between spaces; NULL for all */
} views[] = {
	{ "tasks", BIT(PA_RECORD_TASK), PA_FOR_TABLE },
	{ "contexts", BIT(PA_RECORD_CONTEXT), PA_FOR_TABLE },
	{ "pmu_contexts", BIT(PA_RECORD_PMU_CONTEXT), PA_FOR_TABLE },
	{ "events", BIT(PA_RECORD_EVENT), PA_FOR_TABLE },
	{ "brief", BIT(PA_RECORD_EVENT), PA_FOR_TABLE,
	  " id kind state cpu target_tid creator_comm refcount " },
	{ "holders", BIT(PA_RECORD_HOLDER), PA_FOR_TABLE },
	{ "buffers", BIT(PA_RECORD_BUFFER), PA_FOR_TABLE },
	{ "users", BIT(PA_RECORD_USER), PA_FOR_TABLE },
	{ "journal", BIT(PA_RECORD_OPERATION), PA_FOR_TABLE },
	{ "status", GENMASK(PA_RECORD_CALIBRATION, PA_RECORD_HEADER),
	  PA_FOR_TABLE },
	{ "snapshot", ALL_RECORDS, PA_FOR_SNAPSHOT },
	{ "counts", ALL_RECORDS, PA_FOR_COUNTS },
};

/**
 * struct reader - an open file
 * @view: which file
 * @pool: its capture
 * @lines: how many records a snapshot has
 * @kind: the kind of record at the current position; PA_RECORDS for the end
 * @heading: the position of that kind's heading
 * @row: the record at the current position; NULL for a heading
 * @widths: of the tables' columns
 */
struct reader {
	const struct view *view;
	struct pa_pool *pool;
	size_t lines;
	enum pa_record kind;
	size_t heading;
	const void *row;
	u16 widths[PA_RECORDS][PA_MAX_FIELDS];
};

static bool is_json(const struct reader *reader)
{
	return reader->view->records == ALL_RECORDS;
}

static bool perf_involves(const struct pa_task_record *task)
{
	return task->context != PA_NONE || task->opened || task->held ||
	       (task->mm != PA_NONE && (task->locked_vm || task->pinned_vm));
}

static bool shows_all(const struct reader *reader, enum pa_record kind)
{
	return kind != PA_RECORD_USER &&
	       (kind != PA_RECORD_TASK || is_json(reader));
}

static bool is_shown(const struct reader *reader, enum pa_record kind,
		     const void *row)
{
	if (kind == PA_RECORD_USER)
		return ((const struct pa_user_record *)row)->uid != PA_NONE;
	return shows_all(reader, kind) || perf_involves(row);
}

/* Each kind has a position for its heading, and one for each record. */
static void *seek(struct seq_file *file, loff_t *position)
{
	struct reader *reader = file->private;
	size_t index, count;

	if (*position < reader->heading) {
		reader->kind = 0;
		reader->heading = 0;
	}
	for (; reader->kind < PA_RECORDS; reader->kind++) {
		if (!(reader->view->records & BIT(reader->kind)))
			continue;
		index = *position - reader->heading;
		count = reader->pool->rows[reader->kind].count;
		if (index <= count) {
			reader->row = index ? pa_row(reader->pool, reader->kind,
						     index - 1) :
					      NULL;
			return reader;
		}
		reader->heading += count + 1;
	}
	return *position == reader->heading && is_json(reader) ? reader : NULL;
}

static void *next(struct seq_file *file, void *item, loff_t *position)
{
	/* A seek formats all that it passes without a stop. */
	if (++*position % 1024 == 0)
		cond_resched();
	return seek(file, position);
}

static void stop(struct seq_file *file, void *item)
{
	cond_resched();
}

static void show_heading(struct seq_file *file, const struct reader *reader)
{
	enum pa_record kind = reader->kind;

	if (is_json(reader) || kind == PA_RECORD_HEADER)
		return;
	if (hweight_long(reader->view->records) > 1) {
		if (!reader->pool->rows[kind].count)
			return;
		seq_printf(file, "\n[%s]\n", pa_layouts[kind].name);
	}
	pa_print_row(file, kind, NULL, reader->widths[kind]);
}

static int show(struct seq_file *file, void *item)
{
	const struct reader *reader = item;
	enum pa_record kind = reader->kind;

	if (kind == PA_RECORDS)
		seq_printf(file, "{\"record\":\"end\",\"count\":%zu}\n",
			   reader->lines);
	else if (!reader->row)
		show_heading(file, reader);
	else if (!is_shown(reader, kind, reader->row))
		return 0;
	else if (is_json(reader))
		pa_print_json(file, kind, reader->row);
	else if (kind == PA_RECORD_HEADER)
		pa_print_pairs(file, kind, reader->row);
	else
		pa_print_row(file, kind, reader->row, reader->widths[kind]);
	return 0;
}

static const struct seq_operations sequence = {
	.start = seek,
	.next = next,
	.stop = stop,
	.show = show,
};

/* Counts a snapshot's lines, or measures a table's columns. */
static int prepare(struct reader *reader, enum pa_record kind)
{
	const void *row;
	size_t i;

	/* JSON has no columns to measure. */
	if (is_json(reader) && shows_all(reader, kind)) {
		reader->lines += reader->pool->rows[kind].count;
		return 0;
	}
	pa_measure_row(kind, NULL, reader->widths[kind]);
	for (i = 0; (row = pa_row(reader->pool, kind, i)); i++) {
		if (!is_shown(reader, kind, row))
			continue;
		reader->lines++;
		if (!is_json(reader))
			pa_measure_row(kind, row, reader->widths[kind]);
		if (!pa_may_continue(reader->pool))
			return reader->pool->error;
	}
	if (reader->view->columns)
		pa_keep_columns(kind, reader->view->columns,
				reader->widths[kind]);
	return 0;
}

static int release_view(struct inode *inode, struct file *file)
{
	struct reader *reader =
		((struct seq_file *)file->private_data)->private;

	if (!IS_ERR(reader->pool))
		pa_pool_free(reader->pool);
	return seq_release_private(inode, file);
}

static int open_view(struct inode *inode, struct file *file)
{
	int error = pa_locked_down();
	struct reader *reader;
	unsigned int kind;

	if (error)
		return error;
	reader = __seq_open_private(file, &sequence, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->view = inode->i_private;
	reader->pool = pa_capture(reader->view->purpose, reader->view->records);
	error = PTR_ERR_OR_ZERO(reader->pool);
	for_each_set_bit(kind, &reader->view->records, PA_RECORDS)
		error = error ?: prepare(reader, kind);
	if (error)
		release_view(inode, file);
	return error;
}

static const struct file_operations view_operations = {
	.owner = THIS_MODULE,
	.open = open_view,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = release_view,
};

static struct dentry *directory;

static void add_file(const char *name, const void *data,
		     const struct file_operations *operations)
{
	struct dentry *file = debugfs_create_file(name, 0400, directory,
						  (void *)data, operations);

	/* Too late to fail: an open file would outlive the module. */
	if (IS_ERR(file))
		pr_warn(KBUILD_MODNAME
			": cannot create the file %s (%pe); reload to try again\n",
			name, file);
}

int pa_debugfs_start(void)
{
	const struct view *view;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	if (IS_ERR(directory))
		return PTR_ERR(directory);
	for (view = views; view < views + ARRAY_SIZE(views); view++)
		add_file(view->name, view, &view_operations);
	/* These serve the tools, and are empty for anybody else. */
	add_file(".openers", NULL, &pa_openers_operations);
	add_file(".trace", NULL, &pa_trace_operations);
	add_file(".trial", NULL, &pa_trial_operations);
	add_file(".watch", NULL, &pa_watch_operations);
	return 0;
}

void pa_debugfs_stop(void)
{
	debugfs_remove(directory);
}
