// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "compat/arch.h"
#include "compat/mm.h"
#include "compat/sample.h"
#include "walk/walk.h"

struct pa_task_record *pa_owner_row(struct pa_capture *capture,
				    struct pa_owner *owner)
{
	if (!owner->row)
		owner->row = pa_capture_task(capture, owner->task, owner->mm);
	return owner->row;
}

static bool uses_perf(const struct task_struct *task)
{
	int i;

	for (i = 0; i < PA_TASK_CONTEXTS; i++)
		if (READ_ONCE(task->PA_TASK_CONTEXT(i)))
			return true;
	return !list_empty(&task->perf_event_list);
}

/* What several tasks share goes to the first, or to the main thread. */
static bool claims(struct pa_capture *capture, enum pa_topic topic,
		   const void *shared, bool leader_has_it)
{
	if (!shared || leader_has_it || pa_recall(capture->pool, topic, shared))
		return false;
	pa_note(capture->pool, topic, shared, shared);
	return true;
}

/*
 * An open that began before the module was loaded has an event that no hook saw
 * and no list has. Only a sleeper's registers show the call that it is in now.
 */
static bool sleeps_in_open(struct task_struct *task)
{
	char state = task_state_to_char(task);

	if (task->start_time > pa_sample.time_ns ||
	    (task->flags & (PF_KTHREAD | PF_EXITING)) ||
	    cgroup_task_frozen(task))
		return false;
	return (state == 'S' || state == 'D') &&
	       pa_task_syscall(task) == __NR_perf_event_open;
}

static void walk_task(struct pa_capture *capture, struct task_struct *task)
{
	const struct task_struct *leader = READ_ONCE(task->group_leader);
	struct pa_owner owner = { task, get_task_mm(task), NULL,
				  pa_new_mark() };
	const struct files_struct *files = READ_ONCE(task->files);
	bool is_thread = leader != task;
	bool claims_mm = claims(capture, PA_MEMO_MM, owner.mm,
				is_thread && pa_peek(leader->mm) == owner.mm);

	capture->opens_asleep += sleeps_in_open(task);
	if (claims_mm || uses_perf(task) ||
	    (!is_thread && !(task->flags & PF_KTHREAD)))
		pa_owner_row(capture, &owner);
	if (claims(capture, PA_MEMO_FILES, files,
		   is_thread && pa_peek(leader->files) == files))
		pa_walk_descriptors(capture, &owner);
	if (claims_mm)
		pa_walk_mappings(capture, &owner);
	if (owner.mm)
		pa_put_mm(owner.mm);
	pa_walk_list(capture, &task->perf_event_list,
		     offsetof(struct perf_event, owner_entry));
}

/* Going by number lets the walk sleep between tasks, and ends it. */
void pa_walk_tasks(struct pa_capture *capture)
{
	struct task_struct *task;
	struct pid *pid;
	int number;

	for (number = 1; pa_breathe(capture->pool); number++) {
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &number);
		task = pid ? get_pid_task(pid, PIDTYPE_PID) : NULL;
		rcu_read_unlock();
		if (!pid)
			return;
		if (!task)
			continue;
		walk_task(capture, task);
		put_task_struct(task);
	}
}
