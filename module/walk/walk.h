/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The walks add to the ledger what it lacks, and record who holds what. They
 * take none of perf's locks: a stuck task may hold any of them for ever.
 */
#ifndef PERFAUDIT_WALK_H
#define PERFAUDIT_WALK_H

#include "capture/capture.h"

void pa_walk_tasks(struct pa_capture *capture);
void pa_walk_bpf(struct pa_capture *capture);
void pa_walk_contexts(struct pa_capture *capture);
void pa_walk_children(struct pa_capture *capture);
bool pa_walk_census(struct pa_capture *capture);

/* A task whose holdings are being walked. @row is added with the first. */
struct pa_owner {
	struct task_struct *task;
	struct mm_struct *mm;
	struct pa_task_record *row;
	u32 mark;
};

u32 pa_new_mark(void);
bool pa_walk_list(struct pa_capture *capture, const struct list_head *head,
		  size_t node_offset);
void pa_walk_descriptors(struct pa_capture *capture, struct pa_owner *owner);
void pa_walk_mappings(struct pa_capture *capture, struct pa_owner *owner);
struct pa_task_record *pa_owner_row(struct pa_capture *capture,
				    struct pa_owner *owner);

/* What a pinned perf file says of its event. */
struct pa_holding {
	u64 event; /* 0 if that has been freed */
	long file_refs;
	bool is_first; /* with this mark */
};

bool pa_is_perf_file(const struct file *file);
void pa_read_holding(const struct file *file, u32 mark,
		     struct pa_holding *holding);
struct pa_holder_record *pa_add_holder(struct pa_capture *capture,
				       struct pa_owner *owner,
				       enum pa_word_via via,
				       const struct pa_holding *holding);

bool pa_is_bpf_file(const struct file *file);
struct pa_bpf_reference_record *pa_add_bpf_reference(struct pa_capture *capture,
						     const void *object);

#endif
