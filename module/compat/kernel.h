/* SPDX-License-Identifier: GPL-2.0-only */
/* Hides how the kernel's public structures differ between versions. */
#ifndef PERFAUDIT_COMPAT_KERNEL_H
#define PERFAUDIT_COMPAT_KERNEL_H

#include <linux/fdtable.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/sched/mm.h>
#include <linux/sched/user.h>

#include "compat/peek.h"
#include "have.h"

/* What perf stores as a kernel counter's owner and an orphan context's task. */
#define PA_TOMBSTONE ((struct task_struct *)-1L)

/* Its header has moved, and sparse cannot ask whether one exists. */
extern struct atomic_notifier_head panic_notifier_list;

/* The counter of user_struct that perf charges. */
#ifdef HAVE_USER_PERF_MLOCK
#define PA_USER_COUNTER perf_mlock
#define pa_user_perf_mlock(user) pa_peek_long(&(user)->perf_mlock)
#else
#define PA_USER_COUNTER locked_vm
#define pa_user_perf_mlock(user) PA_NONE
#endif

#ifdef HAVE_USER_LOCKED_VM
#define pa_user_locked_vm(user) pa_peek_long(&(user)->locked_vm)
#else
#define pa_user_locked_vm(user) PA_NONE
#endif

/* A function pointer that is the same in all events, and nowhere else. */
#ifdef HAVE_PENDING_IRQ
#define PA_EVENT_SIGNATURE pending_irq.func
#else
#define PA_EVENT_SIGNATURE pending.func
#endif

/* Where freeing an event waits for its task work, that holds no reference. */
#if defined(HAVE_PENDING_WORK) && !defined(HAVE_PENDING_WORK_WAIT)
#define pa_event_pending_work(event) (!!(event)->pending_work)
#else
#define pa_event_pending_work(event) false
#endif

/* Once a CPU's PMU context was allocated apart, its PMU took a reference. */
#define PA_CPU_PMU_CONTEXT_REFS __is_defined(HAVE_CPU_PMU_CONTEXT_POINTER)

#ifdef HAVE_LOST_SAMPLES
#define pa_event_lost(event) atomic64_read(&(event)->lost_samples)
#else
#define pa_event_lost(event) 0
#endif

#ifdef CONFIG_SECCOMP
#define pa_task_has_seccomp(task) (READ_ONCE((task)->seccomp.mode) != 0)
#else
#define pa_task_has_seccomp(task) false
#endif

/* The array of a ring's pages, with a header, must fit in one kmalloc(). */
#define PA_MAX_RING_PAGES                      \
	(IS_ENABLED(CONFIG_PERF_USE_VMALLOC) ? \
		 PA_NONE :                     \
		 (s64)(KMALLOC_MAX_SIZE / sizeof(void *) / 2))

/* The hard-lockup watchdog tries out one event at boot; only on x86 for sure. */
#define PA_BOOT_EVENTS \
	(IS_ENABLED(CONFIG_X86) && IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF))

/* A ring pins the tasks that use it, and may outlive them. */
#ifdef HAVE_TASK_IO_URING
#define pa_task_used_io_uring(task) (!!pa_peek((task)->io_uring))
#else
#define pa_task_used_io_uring(task) false
#endif

#ifdef HAVE_STATE_REVOKED
#define pa_event_revoked(event) ((event)->state == PERF_EVENT_STATE_REVOKED)
/* perf_pmu_unregister() fails if it would have to do without that callback. */
#define pa_pmu_is_revocable(pmu) (!pa_peek((pmu)->event_unmapped))
#else
#define pa_event_revoked(event) false
#define pa_pmu_is_revocable(pmu) false
#endif

#ifndef HAVE_ATTACH_SCHED_CB
#define PERF_ATTACH_SCHED_CB 0
#endif

#ifdef HAVE_ATTR_BUILD_ID
#define pa_attr_build_id(attr) ((attr)->build_id)
#else
#define pa_attr_build_id(attr) 0
#endif

/* The three bits that came with synchronous signals. */
#ifdef HAVE_ATTR_SIGTRAP
#define pa_attr_signal_bit(attr, bit) ((attr)->bit)
#else
#define pa_attr_signal_bit(attr, bit) 0
#endif

#ifdef HAVE_PMU_CONTEXTS
/* One context per task and CPU, with a part for each PMU. */
#define PA_TASK_CONTEXTS 1
#define PA_TASK_CONTEXT(i) perf_event_ctxp
#define pa_context_pmu(ctx) ((struct pmu *)NULL)
#define pa_event_context_pmu(event) pa_peek((event)->pmu_ctx->pmu)
#else
/* Contexts belong to PMUs. Index 0 is a task's software context. */
#define PA_TASK_CONTEXTS perf_nr_task_contexts
#define PA_TASK_CONTEXT(i) perf_event_ctxp[perf_sw_context - (i)]
#define pa_context_pmu(ctx) ((ctx)->pmu)
#define pa_event_context_pmu(event) ((struct pmu *)NULL)
#endif

#define pa_task_context(task, i) pa_peek((task)->PA_TASK_CONTEXT(i))

#define PA_HAS_PMU_CONTEXTS __is_defined(HAVE_PMU_CONTEXTS)
/* Bounds a walk of their list, which may be broken. */
#define PA_MAX_PMU_CONTEXTS 1024

struct pa_pmu_context_view {
	const struct pmu *pmu;
	int refcount;
	int nr_events;
	s64 nr_freq;
	s64 nr_cgroups;
	bool embedded;
};

#ifdef HAVE_PMU_CONTEXT_NR_FREQ
#define pa_pmu_context_nr_freq(epc) ((int)(epc)->nr_freq)
#else
#define pa_pmu_context_nr_freq(epc) PA_NONE
#endif

#ifdef HAVE_PMU_CONTEXT_NR_CGROUPS
#define pa_pmu_context_nr_cgroups(epc) ((int)(epc)->nr_cgroups)
#else
#define pa_pmu_context_nr_cgroups(epc) PA_NONE
#endif

/*
 * Steps through the PMU contexts of @ctx; *@cursor starts as NULL. The list is
 * read without its lock, so the walk ends at a member that is not @ctx's.
 */
static inline bool pa_next_pmu_context(const struct perf_event_context *ctx,
				       const struct list_head **cursor,
				       struct pa_pmu_context_view *view)
{
#ifdef HAVE_PMU_CONTEXTS
	const struct list_head *head = &ctx->pmu_ctx_list;
	struct perf_event_pmu_context copy;

	*cursor = pa_peek((*cursor ?: head)->next);
	if (*cursor == head ||
	    !pa_copy(&copy, list_entry(*cursor, typeof(copy), pmu_ctx_entry)) ||
	    copy.ctx != ctx)
		return false;
	view->pmu = copy.pmu;
	view->refcount = atomic_read(&copy.refcount);
	view->nr_events = copy.nr_events;
	view->nr_freq = pa_pmu_context_nr_freq(&copy);
	view->nr_cgroups = pa_pmu_context_nr_cgroups(&copy);
	view->embedded = copy.embedded;
	return true;
#else
	return false;
#endif
}

#ifdef HAVE_PMU_CONTEXTS
#define PA_EPC_OFFSET(member) \
	(int)offsetof(struct perf_event_pmu_context, member)
#else
#define PA_EPC_OFFSET(member) (-1)
#endif

/* The kernel's own list of all events of a PMU, where it keeps one. */
#ifdef HAVE_PMU_EVENT_LIST
#define PA_PMU_LISTS_EVENTS true
#define pa_pmu_events(pmu) (&(pmu)->events)
#define PA_PMU_EVENTS_NODE offsetof(struct perf_event, pmu_list)
#else
#define PA_PMU_LISTS_EVENTS false
#define pa_pmu_events(pmu) NULL
#define PA_PMU_EVENTS_NODE 0
#endif

#ifdef CONFIG_EVENT_TRACING
#define pa_event_trace_call(event) ((event)->tp_event)
#define pa_event_filter(event) ((event)->filter)
#define pa_peek_trace_call(event) pa_peek((event)->tp_event)
#define pa_peek_filter(event) pa_peek((event)->filter)
#else
#define pa_event_trace_call(event) ((struct trace_event_call *)NULL)
#define pa_event_filter(event) NULL
#define pa_peek_trace_call(event) ((struct trace_event_call *)NULL)
#define pa_peek_filter(event) NULL
#endif

#if defined(CONFIG_EVENT_TRACING) && defined(CONFIG_BPF_SYSCALL)
#define pa_event_program(event) ((event)->prog)
#else
#define pa_event_program(event) ((struct bpf_prog *)NULL)
#endif

#ifdef HAVE_BPF_PERF_LINK
#define PA_BPF_PERF_LINKS true
#define pa_is_perf_link(link) \
	(pa_peek((link)->type) == BPF_LINK_TYPE_PERF_EVENT)
#else
#define PA_BPF_PERF_LINKS false
#define pa_is_perf_link(link) false
#endif

/*
 * The kernel's own look-up keeps changing its name. @fd is the user's. Another
 * thread may close it, so the file is only to be peeked at.
 */
static inline const struct file *pa_file_of(unsigned int fd)
{
	const struct file *file = NULL;
	const struct fdtable *table;

	rcu_read_lock();
	table = rcu_dereference_raw(current->files->fdt);
	if (fd < table->max_fds) {
		fd = array_index_nospec(fd, table->max_fds);
		file = rcu_dereference_raw(table->fd[fd]);
	}
	rcu_read_unlock();
	return file;
}

#ifdef HAVE_FILE_REF
static inline long pa_file_refs(const struct file *file)
{
	file_ref_t copy;

	pa_copy(&copy, &file->f_ref);
	return file_ref_read(&copy);
}
#else
#define pa_file_refs(file) pa_peek_long(&(file)->f_count)
#endif

/* With the hash came histograms inside bp_cpuinfo, and one for all CPUs. */
#define PA_BREAKPOINTS_HASHED __is_defined(HAVE_BREAKPOINT_HASH)

#ifdef CONFIG_MODULE_UNLOAD
#define pa_module_refs(mod) module_refcount(mod)
#define pa_module_can_go(mod) (!!(mod)->exit)
#else
#define pa_module_refs(mod) 0
#define pa_module_can_go(mod) false
#endif

#ifdef CONFIG_MODULE_UNLOAD
#define pa_module_counter(mod) (&(mod)->refcnt)
#else
#define pa_module_counter(mod) NULL
#endif

#ifdef MODULE
/* Under RCU. One node of the ring is the list's head, and no module. */
#define pa_for_each_module_that_may_have(mod, code) \
	list_for_each_entry_rcu(mod, &THIS_MODULE->list, list)
#define pa_is_our_code(address) within_module(address, THIS_MODULE)
#else
static inline struct module *pa_module_with(const void *code)
{
	struct module *module;

	preempt_disable();
	module = __module_address((unsigned long)code);
	preempt_enable();
	return module;
}

#define pa_for_each_module_that_may_have(mod, code) \
	for (mod = pa_module_with(code); mod; mod = NULL)
/* Our frames are then known only by the caller that follows them. */
#define pa_is_our_code(address) false
#endif

/* An atomic_t or a refcount_t, depending on the kernel. */
static inline int pa_event_mmap_count(const struct perf_event *event)
{
	return *(const int *)&event->mmap_count;
}

/*
 * May sleep. The last reference tears the mappings down, which takes perf's
 * locks. A worker does that where modules can ask for one; elsewhere the caller
 * does, as a reader of /proc/PID/maps would.
 */
static inline void pa_put_mm(struct mm_struct *mm)
{
#ifdef HAVE_MMPUT_ASYNC
	mmput_async(mm);
#else
	mmput(mm);
#endif
}

/* As in kernel/user.c. Too large a guess would only peek at what follows. */
#define PA_UID_HASH_BUCKETS (IS_ENABLED(CONFIG_BASE_SMALL) ? 8 : 128)

#endif
