// SPDX-License-Identifier: GPL-2.0-only
/* The ways into perf, and what each tells about the call. */
#include <linux/fdtable.h>
#include <linux/pid_namespace.h>

#include "compat/kernel.h"
#include "compat/symbols.h"
#include "trace/probe.h"

static void note_event(struct pa_call *call, const struct perf_event *event)
{
	WRITE_ONCE(call->event, event->id);
	call->type = event->attr.type;
	call->target = event->hw.target ? pa_peek(event->hw.target->tgid) : 0;
}

static void on_event(struct pa_probe_run *visit, struct pt_regs *regs)
{
	note_event(visit->call, pa_argument(regs, 0));
}

static void on_file(struct pa_probe_run *visit, struct pt_regs *regs)
{
	const struct file *file = pa_argument(regs, 0);

	note_event(visit->call, file->private_data);
}

static void on_ioctl(struct pa_probe_run *visit, struct pt_regs *regs)
{
	on_file(visit, regs);
	visit->call->argument = (unsigned long)pa_argument(regs, 1);
}

/* The compiler may have changed a static function's arguments. */
static void on_scheduled(struct pa_probe_run *visit, struct pt_regs *regs)
{
	const struct perf_event *event = pa_argument(regs, 0);
	struct pa_shard *shard;

	if (!visit->began_call)
		return;
	shard = pa_lock_object(PA_EVENT, event);
	if (pa_ledger_find(PA_EVENT, event))
		note_event(visit->call, event);
	pa_unlock_shard(shard);
}

/* Their gets and puts are inline, so only their counts can tell. */
static void note(struct pa_call *call, enum pa_word_taken taken,
		 const void *object)
{
	if (object)
		pa_take_once(&(struct pa_holding){ .address = object,
						   .call = call,
						   .taken = taken });
}

static void note_task(struct pa_call *call, const struct task_struct *task)
{
	const struct task_struct *leader = pa_peek(task->group_leader);

	if (!leader || pa_peek(leader->group_leader) != leader)
		return;
	note(call, PA_TAKEN_TASK, task);
	/* Another task's may be freed before it is listed. */
	if (task == current)
		note(call, PA_TAKEN_MM_STRUCT, task->mm);
}

static void on_mmap(struct pa_probe_run *visit, struct pt_regs *regs)
{
	on_file(visit, regs);
	note_task(visit->call, current);
}

/* Arguments are only peeked at here, for the same reason. */
static void on_birth(struct pa_probe_run *visit, struct pt_regs *regs)
{
	const struct perf_event_attr *attr = pa_argument(regs, 0);
	const struct task_struct *target = pa_argument(regs, 2);
	struct pa_call *call = visit->call;

	visit->type = pa_peek(attr->type);
	call->type = visit->type;
	note_task(call, current);
	if (target && target != current)
		note_task(call, target);
	if (pa_peek(attr->sample_type) & PERF_SAMPLE_CALLCHAIN)
		note(call, PA_TAKEN_CALLCHAIN,
		     pa_symbols[PA_SYMBOL_CALLCHAIN_EVENTS]);
	if (task_active_pid_ns(current) != &init_pid_ns)
		visit->site = pa_site(call, instruction_pointer(regs), regs);
}

static void after_birth(struct pa_probe_run *visit, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)regs_return_value(regs);
	struct pa_call *call = visit->call;

	/* Its driver may have made an event of another type meanwhile. */
	call->type = visit->type;
	if (IS_ERR_OR_NULL(event))
		return;
	note_event(call, event);
	if (event->ns && event->ns != &init_pid_ns)
		pa_take(&(struct pa_holding){
			.address = event->ns,
			.call = call,
			.site = visit->site,
			.taken = PA_TAKEN_PID_NAMESPACE });
}

static void after_cgroup(struct pa_probe_run *visit, struct pt_regs *regs)
{
	visit->call->css = (void *)regs_return_value(regs);
}

static void on_cgroup(struct pa_probe_run *visit, struct pt_regs *regs)
{
	visit->call->css = pa_argument(regs, 0);
}

static void on_reserving(struct pa_probe_run *visit, struct pt_regs *regs)
{
	visit->site = pa_site(visit->call, pa_return_address(regs), regs);
}

/* The call stands in for the descriptor, which has no address. */
static void after_reserving(struct pa_probe_run *visit, struct pt_regs *regs)
{
	struct pa_call *call = visit->call;

	call->descriptor = regs_return_value(regs);
	if (call->descriptor >= 0)
		pa_take(&(struct pa_holding){ .address = call,
					      .call = call,
					      .site = visit->site,
					      .taken = PA_TAKEN_DESCRIPTOR });
}

static bool is_reserved(int descriptor)
{
	const struct fdtable *table;
	bool reserved;

	rcu_read_lock();
	table = rcu_dereference_raw(current->files->fdt);
	reserved = descriptor < table->max_fds &&
		   test_bit(descriptor, table->open_fds) &&
		   !rcu_access_pointer(table->fd[descriptor]);
	rcu_read_unlock();
	return reserved;
}

static void after_open(struct pa_probe_run *visit, struct pt_regs *regs)
{
	struct pa_call *call = visit->call;

	if (call->descriptor >= 0 && !is_reserved(call->descriptor))
		pa_forget_address(call);
}

/* clang-format off */
const struct pa_probe pa_call_probes[] = {
	/* Those that put come first, so that no get is listed without them. */
	{ { "free_event_rcu" }, "free" },
	{ { "rb_free_rcu" }, "free" },
	{ { "_free_event" }, "free", on_event },
	{ { "perf_event_release_kernel" }, "release", on_event },
	{ { "perf_mmap_close" }, "munmap" },
	{ { "perf_event_exit_task" }, "exit" },
	{ { "perf_event_exec" }, "exec" },

	{ { "perf_event_alloc.part.0", "perf_event_alloc", "perf_event_alloc.constprop.0" },
	  "create", on_birth, after_birth, .fails = true },
	{ { PA_SYSCALL_NAME("perf_event_open") }, "open", NULL, after_open, .fails = true },
	{ { "get_unused_fd_flags" }, NULL, on_reserving, after_reserving },
	{ { "perf_ioctl" }, "ioctl", on_ioctl, .fails = true },
	{ { "perf_read" }, "read", on_file, .fails = true },
	{ { "perf_mmap" }, "mmap", on_mmap, .fails = true },
	{ { "perf_event_init_task" }, "fork", .fails = true },
	{ { "perf_event_fork" }, "fork" },
	{ { "perf_event_mmap" }, "mmap record" },
	{ { "perf_event_namespaces" }, "namespaces record" },
	{ { "perf_event_init_cpu" }, "hotplug", .fails = true },
	{ { "perf_event_create_kernel_counter" }, "kernel counter", .fails = true },
	{ { "register_wide_hw_breakpoint" }, "kernel counter", .fails = true,
	  WITHOUT(HAVE_HW_BREAKPOINT) },
	{ { "perf_event_get" }, "look-up", .fails = true },
	{ { "perf_event_set_bpf_prog" }, "attach", on_event, .fails = true, .optional = true },
	{ { "perf_pmu_register" }, "register", .fails = true },
	{ { "perf_pmu_migrate_context" }, "migrate" },
	{ { "perf_cgroup_css_alloc" }, "cgroup", NULL, after_cgroup, .fails = true,
	  WITHOUT(CGROUP_PERF) },
	{ { "perf_cgroup_css_online" }, "cgroup", on_cgroup, WITHOUT(CGROUP_PERF) },
	/* A driver's add() also runs in context switches and interrupts. */
	{ { "event_sched_in", "event_sched_in.isra.0", "event_sched_in.part.0" },
	  "schedule", on_scheduled, .optional = true },
	{}
};

/* clang-format on */
