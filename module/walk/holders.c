// SPDX-License-Identifier: GPL-2.0-only
/* What descriptors, mappings and BPF have in common: they hold a perf file. */
#include <linux/fs.h>

#include "walk/walk.h"

/* Known by its release function, so that no data symbol is needed. */
bool pa_is_perf_file(const struct file *file)
{
	static const struct file_operations *perf_fops;
	const struct file_operations *fops = pa_peek(file->f_op);
	const struct dentry *dentry;
	char name[16];

	if (perf_fops)
		return fops == perf_fops;
	dentry = pa_peek(file->f_path.dentry);
	pa_peek_string(name, sizeof(name), pa_peek(dentry->d_name.name));
	if (strcmp(name, "[perf_event]") ||
	    !pa_function_ends_with(pa_peek(fops->release), "perf_release"))
		return false;
	perf_fops = fops;
	return true;
}

/* Does not sleep. @file must have a holder now, which keeps its event. */
void pa_read_holding(const struct file *file, u32 mark,
		     struct pa_holding *holding)
{
	const struct perf_event *event = pa_peek(file->private_data);
	enum pa_visit visit = pa_event_visit(event, mark);

	/* With the ledger full, a live event is not in it. */
	holding->event = visit <= PA_VISIT_AGAIN || pa_event_is_live(event) ?
				 pa_peek(event->id) :
				 0;
	holding->file_refs = pa_file_refs(file);
	holding->is_first = visit == PA_VISIT_FIRST;
}

struct pa_holder_record *pa_add_holder(struct pa_capture *capture,
				       struct pa_owner *owner,
				       enum pa_word_via via,
				       const struct pa_holding *holding)
{
	struct pa_holder_record *row;

	if (owner)
		pa_owner_row(capture, owner)->held += holding->is_first;
	row = pa_row_add(capture->pool, PA_RECORD_HOLDER);
	row->event = holding->event ?: PA_NONE;
	row->dangling = !holding->event;
	row->via = via;
	row->file_refs = holding->file_refs;
	if (owner) {
		row->pid = owner->task->tgid;
		if (owner->task->pid != owner->task->tgid)
			row->tid = owner->task->pid;
	}
	return row;
}
