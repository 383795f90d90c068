// SPDX-License-Identifier: GPL-2.0-only
/* The ways into perf, and what each tells: for whom and for what a call works. */
#include <linux/fdtable.h>
#include <linux/filter.h>

#include "compat/counted.h"
#include "compat/layout.h"
#include "compat/symbols.h"
#include "trace/code.h"
#include "trace/probe.h"
#include "trace/window.h"

static void note_event(struct pa_call *call, const struct perf_event *event)
{
	WRITE_ONCE(call->event, event->id);
	WRITE_ONCE(call->has_owner, true);
	call->type = event->attr.type;
	call->event_cpu = event->cpu;
	call->target = event->hw.target ? pa_peek(event->hw.target->tgid) : 0;
}

/* A call goes on to take a file, a context or a link for an event that it got. */
static void pass_event_on(struct pa_call *call, const struct perf_event *event)
{
	do {
		note_event(call, event);
		call = call->outer;
	} while (call && !call->has_owner && !call->is_deferred);
}

/* Whoever uses one of the command's events works for the command. */
static void use_event(struct pa_probe_run *run, const struct perf_event *event)
{
	struct pa_call *call = run->call;

	run->subject = pa_object(EVENT, event);
	note_event(call, event);
	if (call->party != PA_COMMAND)
		call->party = pa_party_of(event);
}

/* Any task may come to free or schedule an event, and works for its creator. */
static void serve_event(struct pa_call *call, const struct perf_event *event)
{
	note_event(call, event);
	call->party = pa_party_of(event);
}

static void on_event(struct pa_probe_run *run, struct pt_regs *regs)
{
	use_event(run, pa_argument(regs, 0));
}

static void on_file(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct file *file = pa_argument(regs, 0);

	run->argument = file->private_data;
	use_event(run, file->private_data);
}

static void on_ioctl(struct pa_probe_run *run, struct pt_regs *regs)
{
	on_file(run, regs);
	run->call->argument = (unsigned long)pa_argument(regs, 1);
}

static void on_free(struct pa_probe_run *run, struct pt_regs *regs)
{
	serve_event(run->call, pa_argument(regs, 0));
	run->subject = pa_object(EVENT, pa_argument(regs, 0));
}

/* All else that the event points to may be gone by now. */
static void on_rcu_event(struct pa_probe_run *run, struct pt_regs *regs)
{
	struct rcu_head *head = pa_argument(regs, 0);
	const struct perf_event *event =
		container_of(head, struct perf_event, rcu_head);

	serve_event(run->call, event);
	run->subject = pa_object(PID_NS, event->ns);
}

/* Newer kernels put the buffer's user only here. */
static void on_rcu_buffer(struct pa_probe_run *run, struct pt_regs *regs)
{
	const void *buffer = pa_buffer_of_rcu(pa_argument(regs, 0));
	struct pa_buffer_view view;

	run->call->party = pa_party_of(buffer);
	if (!pa_knows_buffers())
		return;
	pa_read_buffer(buffer, &view);
	run->subject = pa_object(USER, view.mmap_user);
}

static void on_munmap(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct vm_area_struct *vma = pa_argument(regs, 0);
	const struct perf_event *event = vma->vm_file->private_data;

	note_event(run->call, event);
	run->call->party = pa_party_of(READ_ONCE(event->rb));
	run->subject = pa_object(MM_STRUCT, vma->vm_mm);
}

/* The compiler may have changed a static function's arguments. */
static void on_scheduled(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct perf_event *event = pa_argument(regs, 0);
	struct pa_shard *shard = pa_lock_object(PA_EVENT, event);

	if (pa_ledger_find(PA_EVENT, event))
		serve_event(run->call, event);
	pa_unlock_shard(shard);
	/* Wherever the task or the CPU was, it is the same add(). */
	run->call->last_frame = pa_return_address(regs);
}

static void on_fork(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct task_struct *child = pa_argument(regs, 0);

	run->call->target = child->tgid;
	run->subject = pa_object(TASK, child);
}

static void on_task(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->subject = pa_object(TASK, pa_argument(regs, 0));
}

static void on_mapping(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct vm_area_struct *vma = pa_argument(regs, 0);

	run->subject = pa_object(FILE, vma->vm_file);
}

static void after_mmap(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct perf_event *event = run->argument;
	const struct pa_entry *entry;

	if ((int)pa_return_value(regs))
		return;
	pa_lock();
	entry = pa_ledger_find(PA_BUFFER, READ_ONCE(event->rb));
	run->call->buffer = entry ? entry->id : 0;
	pa_unlock();
}

static void on_data_area(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->area = PA_AREA_DATA;
	/* perf_mmap() takes its user once it has a new buffer. */
	pa_window_add(run->call, pa_object(USER, current_user()), 0,
		      pa_site(run->call, pa_return_address(regs), regs));
}

static void on_aux_area(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->area = PA_AREA_AUX;
}

/* Arguments are only peeked at here, as in on_scheduled(). */
static void on_alloc(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct perf_event_attr *attr = pa_argument(regs, 0);
	const struct task_struct *target = pa_argument(regs, 2);
	const struct perf_event *parent = pa_argument(regs, 4);
	struct pa_call *call = run->call;

	WRITE_ONCE(call->has_owner, true);
	call->type = pa_peek(attr->type);
	if (call->outer && !call->outer->has_owner)
		call->outer->type = call->type;
	if (parent && pa_party_of(parent) == PA_COMMAND)
		call->party = PA_COMMAND;
	if (pa_peek(pa_peek(target->group_leader)->group_leader))
		run->subject = pa_object(TASK, target);
}

static void after_alloc(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct perf_event *event = (void *)pa_return_value(regs);

	if (IS_ERR_OR_NULL(event))
		return;
	pass_event_on(run->call, event);
	if (run->call->party == PA_COMMAND)
		pa_code_add(event->pmu);
}

/* perf_event_get() hands the event's file to a BPF map or link. */
static void after_lookup(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct file *file = (void *)pa_return_value(regs);

	if (!IS_ERR_OR_NULL(file))
		pass_event_on(run->call, file->private_data);
}

static void on_pmu(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->subject = pa_object(PMU_TYPES, pa_symbols[PA_SYMBOL_PMU_TYPES]);
}

static void after_maker(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->made = (void *)pa_return_value(regs);
}

static void after_cgroup(struct pa_probe_run *run, struct pt_regs *regs)
{
	after_maker(run, regs);
	run->call->made_cgroup = true;
}

static void on_cgroup(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->made = pa_argument(regs, 0);
	run->call->made_cgroup = true;
}

static bool is_followed_work(struct pt_regs *regs)
{
	const struct work_struct *work = pa_argument(regs, 1);
	int type;

	return pa_code_is_followed((unsigned long)pa_peek(work->func), &type);
}

static void on_work(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct work_struct *work = pa_argument(regs, 1);
	struct pa_call *call = run->call;

	call->is_deferred = true;
	call->function = (unsigned long)pa_peek(work->func);
	pa_code_is_followed(call->function, &call->type);
	if (!call->outer)
		pa_begin_work(call, work);
}

/* A larger table of descriptors is the process's. */
static void on_reserving(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->site = pa_site(run->call, pa_return_address(regs), regs);
	run->call->muted = true;
}

/* The call stands in for the descriptor, which has no address. */
static void after_reserving(struct pa_probe_run *run, struct pt_regs *regs)
{
	struct pa_call *call = run->call;

	call->muted = false;
	call->descriptor = pa_return_value(regs);
	if (call->descriptor >= 0)
		pa_take(&(struct pa_item){ .address = call,
					   .call = call,
					   .site = run->site,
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

static void after_open(struct pa_probe_run *run, struct pt_regs *regs)
{
	struct pa_call *call = run->call;

	if (call->descriptor >= 0 && !is_reserved(call->descriptor))
		pa_forget_address(call);
}

/* Without a link's layout, its release could not be matched with its event. */
static bool bpf_concerns_perf(struct pt_regs *regs)
{
	bool makes_link;

	return pa_bpf_call_concerns_perf(&makes_link) &&
	       (!makes_link || pa_knows_links());
}

static void on_bpf(struct pa_probe_run *run, struct pt_regs *regs)
{
	bool makes_link;

	pa_bpf_call_concerns_perf(&makes_link);
	run->argument = makes_link ? run : NULL;
}

/* A new link has its file's reference, and puts its program outside perf. */
static void after_bpf(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct file *file;
	const struct bpf_link *link;
	struct pa_object object;

	after_open(run, regs);
	if (!run->argument || (int)pa_return_value(regs) < 0)
		return;
	file = pa_file_of(pa_return_value(regs));
	link = pa_peek(file->private_data);
	if (!pa_is_perf_link(link))
		return;
	pa_window_hand_over(run->call,
			    pa_object(PROGRAM,
				      pa_peek(pa_peek(link->prog)->aux)));
	object = pa_object(LINK, link);
	pa_window_add(run->call, object, pa_count_of(object) - 1, 0);
}

static void on_link(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct file *file = pa_link_perf_file(pa_argument(regs, 0));

	if (file)
		use_event(run, file->private_data);
}

static void on_map(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->subject = pa_object(MAP, pa_argument(regs, 0));
}

static void on_map_free(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->party = pa_party_of(pa_argument(regs, 0));
}

static void on_map_entry(struct pa_probe_run *run, struct pt_regs *regs)
{
	struct rcu_head *head = pa_argument(regs, 0);
	const struct bpf_event_entry *entry =
		container_of(head, struct bpf_event_entry, rcu);

	note_event(run->call, entry->event);
	run->call->party = pa_party_of(entry);
}

/* clang-format off */
const struct pa_probe pa_call_probes[] = {
	/* The calls that put come first, so that no get is listed without them. */
	{ { "free_event_rcu" }, "free", on_rcu_event, .ends_event = true },
	{ { "rb_free_rcu" }, "free", on_rcu_buffer },
	{ { "_free_event" }, "free", on_free },
	{ { "perf_event_release_kernel" }, "release", on_free },
	{ { "perf_mmap_close" }, "munmap", on_munmap },
	{ { "perf_event_exit_task" }, "exit" },
	{ { "perf_event_exec" }, "exec" },
	{ { "unregister_hw_breakpoint" }, "release", WITHOUT(HAVE_HW_BREAKPOINT) },
	{ { "perf_pmu_unregister" }, "unregister", on_pmu },
	{ { "bpf_perf_link_release" }, "detach", on_link,
	  .absent = !PA_BPF_PERF_LINKS || !IS_ENABLED(CONFIG_BPF_SYSCALL) },
	{ { "__bpf_event_entry_free" }, "detach", on_map_entry, WITHOUT(BPF_SYSCALL) },
	{ { "stack_map_free" }, "stack map", on_map_free, WITHOUT(BPF_SYSCALL) },
	{ { "process_one_work" }, "worker", on_work, .applies = is_followed_work },

	{ { "perf_event_alloc.part.0", "perf_event_alloc", "perf_event_alloc.constprop.0" },
	  "create", on_alloc, after_alloc, .fails = true },
	{ { PA_SYSCALL_NAME("perf_event_open") }, "open", NULL, after_open, .fails = true },
	{ { PA_32_BIT_SYSCALL_NAME("perf_event_open") }, "open", NULL, after_open, .fails = true,
	  .absent = !PA_HAS_32_BIT_SYSCALLS },
	{ { "get_unused_fd_flags" }, NULL, on_reserving, after_reserving },
	{ { "perf_ioctl" }, "ioctl", on_ioctl, .fails = true },
	{ { "perf_read" }, "read", on_file, .fails = true },
	{ { "rb_alloc" }, "mmap", on_data_area },
	{ { "rb_alloc_aux" }, "mmap", on_aux_area, .fails = true },
	{ { "perf_mmap" }, "mmap", on_file, after_mmap, .fails = true },
	{ { "perf_event_init_task" }, "fork", .fails = true },
	{ { "perf_event_fork" }, "fork", on_fork },
	{ { "perf_event_mmap" }, "mmap record", on_mapping },
	{ { "perf_event_namespaces" }, "namespaces record", on_task },
	{ { "perf_event_init_cpu" }, "hotplug", .fails = true },
	{ { "perf_event_create_kernel_counter" }, "kernel counter", .fails = true },
	{ { "register_wide_hw_breakpoint" }, "kernel counter", .fails = true,
	  WITHOUT(HAVE_HW_BREAKPOINT) },
	{ { "register_user_hw_breakpoint" }, "kernel counter", .fails = true,
	  WITHOUT(HAVE_HW_BREAKPOINT) },
	{ { "modify_user_hw_breakpoint" }, "modify", on_event, .fails = true,
	  WITHOUT(HAVE_HW_BREAKPOINT) },
	{ { PA_SYSCALL_NAME("bpf") }, "bpf", on_bpf, after_bpf, bpf_concerns_perf, .fails = true,
	  WITHOUT(BPF_SYSCALL) },
	{ { "perf_event_fd_array_get_ptr" }, "look-up", on_map, .fails = true,
	  WITHOUT(BPF_SYSCALL) },
	{ { "stack_map_alloc" }, "stack map", NULL, after_maker, .fails = true,
	  WITHOUT(BPF_SYSCALL) },
	{ { "perf_event_get" }, "look-up", NULL, after_lookup, .fails = true },
	{ { "perf_event_set_bpf_prog" }, "attach", on_event, .fails = true, .optional = true },
	{ { "perf_pmu_register" }, "register", on_pmu, .fails = true },
	{ { "perf_pmu_migrate_context" }, "migrate" },
	{ { "perf_cgroup_css_alloc" }, "cgroup", NULL, after_cgroup, .fails = true,
	  WITHOUT(CGROUP_PERF) },
	{ { "perf_cgroup_css_online" }, "cgroup", on_cgroup, WITHOUT(CGROUP_PERF) },
	/* A driver's add() also runs in context switches and interrupts. */
	{ { "event_sched_in", "event_sched_in.isra.0", "event_sched_in.part.0" },
	  "schedule", on_scheduled, .watches_nothing = true },
	{}
};

/* clang-format on */
