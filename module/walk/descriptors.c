// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fdtable.h>
#include <linux/sched/task.h>

#include "compat/memory.h"
#include "walk/walk.h"

#define SLOTS_PER_STEP 64

struct find {
	struct pa_holding holding;
	const void *bpf_object; /* or NULL for a perf file */
	unsigned int fd;
	bool cloexec;
};

static bool examine(const struct file *file, u32 mark, struct find *find)
{
	if (pa_is_perf_file(file)) {
		pa_read_holding(file, mark, &find->holding);
		find->bpf_object = NULL;
		return true;
	}
	find->bpf_object = file->private_data;
	return find->bpf_object && pa_is_bpf_file(file);
}

/*
 * Examines the next few slots in use, and advances *@fd past them. Returns the
 * number of finds, or -1 at the table's end.
 */
static int read_slots(const struct pa_owner *owner, unsigned int *fd,
		      struct find *finds)
{
	struct files_struct *files;
	const struct fdtable *table;
	const struct file *file;
	unsigned int end;
	int count = -1;

	/* The task keeps its table, and the table its files, while locked. */
	task_lock(owner->task);
	files = owner->task->files;
	if (!files)
		goto out;
	spin_lock(&files->file_lock);
	table = files_fdtable(files);
	if (*fd < table->max_fds)
		count = 0;
	end = min(table->max_fds, *fd + SLOTS_PER_STEP);
	for (; *fd < end; ++*fd) {
		file = rcu_dereference_raw(table->fd[*fd]);
		if (!file || !examine(file, owner->mark, &finds[count]))
			continue;
		finds[count].fd = *fd;
		finds[count++].cloexec = test_bit(*fd, table->close_on_exec);
	}
	spin_unlock(&files->file_lock);
out:
	task_unlock(owner->task);
	return count;
}

static void record(struct pa_capture *capture, struct pa_owner *owner,
		   const struct find *find)
{
	struct pa_bpf_reference_record *reference;
	struct pa_holder_record *holder;

	if (!find->bpf_object) {
		holder = pa_add_holder(capture, owner, PA_VIA_FD,
				       &find->holding);
		holder->fd = find->fd;
		holder->cloexec = find->cloexec;
		return;
	}
	reference = pa_add_bpf_reference(capture, find->bpf_object);
	if (reference) {
		reference->pid = owner->task->tgid;
		reference->fd = find->fd;
		reference->cloexec = find->cloexec;
	}
}

void pa_walk_descriptors(struct pa_capture *capture, struct pa_owner *owner)
{
	static struct find finds[SLOTS_PER_STEP]; /* the running capture's */
	unsigned int fd = 0;
	int count, i;

	while (pa_breathe(capture->pool) &&
	       (count = read_slots(owner, &fd, finds)) >= 0)
		for (i = 0; i < count; i++)
			record(capture, owner, &finds[i]);
	pa_wipe(finds, sizeof(finds));
}
