/* SPDX-License-Identifier: GPL-2.0-only */
/* What a trace's probes need to know of the calls and objects that they see. */
#ifndef PERFAUDIT_COMPAT_PROBED_H
#define PERFAUDIT_COMPAT_PROBED_H

#include <linux/hardirq.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/stacktrace.h>

#include "compat/arch.h"
#include "compat/peek.h"
#include "have.h"

/* NULL while it is being unregistered. */
static inline struct kretprobe *pa_kretprobe_of(struct kretprobe_instance *call)
{
#ifdef HAVE_GET_KRETPROBE
	return get_kretprobe(call);
#else
	return call->rp;
#endif
}

/*
 * The missed calls of a function that only runs where it may sleep, and so never
 * inside another probe's handler. The kprobe's own count is of such nested calls,
 * but up to Linux 5.13 also of any page fault during a handler, as in a sample.
 */
static inline unsigned long pa_missed_calls(const struct kretprobe *probe)
{
#ifdef HAVE_KPROBE_FAULT_HANDLER
	return READ_ONCE(probe->nmissed);
#else
	return READ_ONCE(probe->nmissed) + READ_ONCE(probe->kp.nmissed);
#endif
}

/* A kernel that has tracepoints has this too. */
#ifdef CONFIG_STACKTRACE
#define pa_save_own_stack(frames, size) stack_trace_save(frames, size, 0)
#else
#define pa_save_own_stack(frames, size) 0
#endif

/*
 * In a system call: the frame that all system calls have, if what lies beyond it
 * depends on whether the caller is under ptrace; else 0.
 */
static inline unsigned long pa_last_syscall_frame(void)
{
	unsigned long frames[32];
	int i = pa_save_own_stack(frames, ARRAY_SIZE(frames));
	char name[sizeof("invoke_syscall")];

	while (IS_ENABLED(CONFIG_ARM64) && i--) {
		/* That cuts off any suffix of the compiler's. */
		scnprintf(name, sizeof(name), "%ps", (void *)frames[i]);
		if (!strcmp(name, "invoke_syscall"))
			return frames[i];
	}
	return 0;
}

/* At a function's entry. */
static inline unsigned long pa_return_address(struct pt_regs *regs)
{
	if (IS_ENABLED(CONFIG_X86))
		return pa_peek_long((void *)kernel_stack_pointer(regs));
	return pa_user_link_register(regs);
}

/*
 * 0 in a task, 1 in a softirq and 2 in an interrupt. A probe's trap on x86
 * counts as an NMI, and each NMI as an interrupt too, so those are left out.
 */
static inline int pa_interrupt_level(void)
{
	unsigned int count = preempt_count();

	if ((count & HARDIRQ_MASK) >> HARDIRQ_SHIFT > (count & NMI_MASK) >>
	    NMI_SHIFT)
		return 2;
	return !!in_serving_softirq();
}

/* For a module that may be gone. Loading it gave it the first. */
#ifdef CONFIG_MODULE_UNLOAD
#define pa_peek_module_refs(mod) (pa_peek_int(&(mod)->refcnt) - 1)
#else
#define pa_peek_module_refs(mod) 0
#endif

/* In every version, a buffer's rcu_head follows its reference count. */
static inline const void *pa_buffer_of_rcu(const struct rcu_head *head)
{
	return (const void *)head - ALIGN(sizeof(refcount_t), sizeof(long));
}

/*
 * To protect a page, x86 splits the large one that maps it. The new table is not
 * marked, but the address that its first entry maps leads back to it.
 */
static inline bool pa_is_page_table(struct page *page)
{
#ifdef CONFIG_X86
	const pte_t *table = page_address(page);
	unsigned long pfn = pte_pfn(native_make_pte(pa_peek_long(table)));
	unsigned int level;

	if (pfn_valid(pfn) &&
	    lookup_address((unsigned long)pfn_to_kaddr(pfn), &level) == table)
		return true;
#endif
	return PageTable(page);
}

/* The context that lists @epc, which may be any memory at all; or NULL. */
#ifdef HAVE_PMU_CONTEXTS
static inline const void *
pa_context_listing(const struct perf_event_pmu_context *epc)
{
	const struct list_head *node = &epc->pmu_ctx_entry;
	const struct list_head *next = pa_peek(node->next);

	if (next == node || pa_peek(next->prev) != node)
		return NULL;
	return pa_peek(epc->ctx);
}
#else
#define pa_context_listing(epc) NULL
#endif

/* Where a kprobe keeps its copy of an instruction. */
#ifdef __ARCH_WANT_KPROBES_INSN_SLOT
#define PA_HAS_INSN_SLOTS true
#define pa_insn_slot_bytes(cache)                                 \
	(((const struct kprobe_insn_cache *)(cache))->insn_size * \
	 sizeof(kprobe_opcode_t))
#else
#define PA_HAS_INSN_SLOTS false
#define pa_insn_slot_bytes(cache) 0
#endif

/* The function behind fdget(). Its result has the file, and 1 if it is held. */
#ifdef HAVE_FD_WORD
#define PA_FDGET "fdget"
#else
#define PA_FDGET "__fdget"
#endif

/* Those that were made in tracefs have a count of their own. */
#if defined(HAVE_DYNAMIC_TRACE_EVENTS) && defined(CONFIG_DYNAMIC_EVENTS)
#define PA_COUNTS_TRACE_EVENTS true
#define pa_trace_event_refs(call) pa_peek_int(&(call)->refcnt)
#else
#define PA_COUNTS_TRACE_EVENTS false
#define pa_trace_event_refs(call) 0
#endif

#endif
