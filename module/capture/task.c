// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid_namespace.h>

#include "capture/capture.h"
#include "compat/cgroup.h"
#include "ledger/churn.h"

/* 0 for a task that lives. */
enum pa_word_task_state pa_task_state(const struct task_struct *task)
{
	int exit_state = pa_peek(task->exit_state);

	if (exit_state)
		return exit_state == EXIT_DEAD ? PA_TASK_REAPED :
						 PA_TASK_ZOMBIE;
	return pa_peek(task->flags) & PF_EXITING ? PA_TASK_EXITING : 0;
}

/* Built from the end, by peeks: a leaked event's cgroup may be long gone. */
const char *pa_cgroup_path(struct pa_capture *capture,
			   const struct cgroup *cgroup)
{
	const char *path = pa_recall(capture->pool, PA_MEMO_CGROUP, cgroup);
	char *name = capture->scratch, *start = name + 2 * NAME_MAX + SZ_1K;
	const struct cgroup *level = cgroup;
	size_t length;

	if (path || !cgroup)
		return path;
	*start = '\0';
	for (; pa_cgroup_parent(level); level = pa_cgroup_parent(level)) {
		pa_peek_string(name, NAME_MAX + 1, pa_cgroup_name(level));
		length = strlen(name);
		if (start - length - 1 <= name + NAME_MAX)
			break;
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, name, length);
	}
	path = *start ? pa_text(capture->pool, start) : "/";
	pa_note(capture->pool, PA_MEMO_CGROUP, cgroup, path);
	return path;
}

static const struct user_struct *describe_identity(struct task_struct *task,
						   struct pa_task_record *row)
{
	const struct user_struct *user;
	const struct cred *cred;
	const struct pid *pid;

	row->pid = task->tgid;
	row->tid = task->pid;
	row->start_ns = task->start_time;
	row->memlock = pa_memlock_pages(task);
	memcpy(row->comm, task->comm, TASK_COMM_LEN);

	rcu_read_lock();
	cred = __task_cred(task);
	user = cred->user;
	row->uid = __kuid_val(cred->uid);
	row->ipc_lock = pa_has_ipc_lock(cred);
	if (pid_alive(task)) {
		row->ppid = rcu_dereference(task->real_parent)->tgid;
		if (task->ptrace)
			row->tracer = rcu_dereference(task->parent)->tgid;
		pid = task_tgid(task);
		if (pid && pid->level)
			row->ns_pid = pid->numbers[pid->level].nr;
	}
	rcu_read_unlock();
	return user;
}

static void describe_contexts(const struct task_struct *task,
			      struct pa_task_record *row)
{
	const struct perf_event_context *ctx;
	struct pa_entry *entry;
	unsigned long flags;
	int i;

	for (i = PA_TASK_CONTEXTS - 1; i >= 0; i--) {
		/* RCU keeps the context from its death hook until it is known. */
		rcu_read_lock();
		pa_lock(flags);
		ctx = pa_task_context(task, i);
		entry = pa_context_adopt(ctx);
		if (entry) {
			entry->reached = true;
			pa_actor_of(&entry->actor, task);
			row->context = entry->id;
			row->context_refs = pa_peek_int(&ctx->refcount);
			row->watching += pa_peek(ctx->nr_events);
		}
		pa_unlock(flags);
		rcu_read_unlock();
	}
}

/* The caller pins @task, and @mm if there is one. */
struct pa_task_record *pa_capture_task(struct pa_capture *capture,
				       struct task_struct *task,
				       const struct mm_struct *mm)
{
	struct pa_task_record *row = pa_row_add(capture->pool, PA_RECORD_TASK);

	row->watching = 0;
	row->opened = 0;
	row->held = 0;
	pa_user_row(capture, describe_identity(task, row));
	row->cgroup = pa_cgroup_path(capture, pa_task_cgroup(task));
	describe_contexts(task, row);
	row->source = mm;
	if (mm) {
		row->mm = pa_opaque_id(mm);
		row->locked_vm = READ_ONCE(mm->locked_vm);
		row->pinned_vm = atomic64_read(&mm->pinned_vm);
	}
	pa_note(capture->pool, PA_MEMO_TASK, task, row);
	return row;
}

/* pinned_vm is held against buffers, so its churn runs until they are copied. */
void pa_capture_address_spaces(struct pa_capture *capture)
{
	struct pa_task_record *row;
	size_t i;

	for (i = 0; (row = pa_row(capture->pool, PA_RECORD_TASK, i)); i++) {
		row->churn = pa_churn_of(row->source);
		cond_resched();
	}
}
