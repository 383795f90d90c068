// SPDX-License-Identifier: GPL-2.0-only
/*
 * What takes and gives back memory and modules. Memory is freed anywhere, but a
 * put counts only inside a call into perf, since the module has other holders.
 */
#include <linux/interrupt.h>
#include <linux/module.h>

#include "ledger/pmus.h"
#include "trace/code.h"
#include "trace/cpus.h"
#include "trace/probe.h"
#include "trace/window.h"

/* An NMI must not wait for our lock. Nothing that perf takes is freed in one. */
static bool can_lock(void)
{
	return !in_nmi() && !pa_lock_is_ours();
}

/* Reclaim works for the whole machine, whoever set it off. */
static bool may_take(void)
{
	return can_lock() &&
	       (pa_interrupt_level() || !(current->flags & PF_MEMALLOC));
}

static struct pa_call *taker(void)
{
	struct pa_call *call = may_take() ? pa_call_running() : NULL;

	return call && !call->muted ? call : NULL;
}

static void freed(const void *address)
{
	if (can_lock())
		pa_forget_address(address);
}

/* Gives @item its call and its site. Returns false if it is not to be listed. */
static bool find_taker(struct pa_item *item, unsigned long caller)
{
	item->call = taker();
	if (!item->call || item->call->party == PA_OTHER_PROGRAM)
		return false;
	item->site = pa_site(item->call, caller, NULL);
	return true;
}

/* Timers, interrupts and the writing of samples have no probe, but a caller. */
static void take_in_callback(struct pa_item *item, unsigned long caller)
{
	int type;

	if (!pa_code_is_followed(caller, &type) || !may_take() ||
	    pa_call_running() || pa_current_party() == PA_OTHER_PROGRAM)
		return;
	item->call = pa_call_begin("callback", NULL);
	if (!item->call)
		return;
	item->call->is_deferred = true;
	item->call->type = type;
	if (item->call->party == PA_COMMAND)
		item->call->target = current->tgid;
	/* What an interrupt has interrupted says nothing, and is never the same. */
	item->call->last_frame = caller;
	item->site = pa_site(item->call, caller, NULL);
	pa_take(item);
	pa_call_end(item->call);
}

/* Bulk frees have no tracepoint, so reuse may be the first sign of a free. */
static void allocated(enum pa_word_taken taken, const void *address,
		      size_t size, unsigned long caller)
{
	struct pa_item item = { .address = address,
				.bytes = size,
				.taken = taken };

	if (ZERO_OR_NULL_PTR(address))
		return;
	freed(address);
	if (find_taker(&item, caller))
		pa_take(&item);
	else if (!item.call)
		take_in_callback(&item, caller);
}

static void kmalloced(const void *address, size_t size, unsigned long caller)
{
	allocated(PA_TAKEN_KMALLOC, address, size, caller);
}

static void slab_taken(const void *address, size_t size, unsigned long caller)
{
	allocated(PA_TAKEN_SLAB, address, size, caller);
}

static void percpu_taken(const void *address, size_t size, unsigned long caller)
{
	allocated(PA_TAKEN_PERCPU, address, size, caller);
}

static void pages_freed(struct page *page, unsigned int order)
{
	unsigned long i;

	for (i = 0; i < BIT(order); i++)
		freed(page + i);
}

/*
 * A block that is not compound may be split, and freed page by page. Movable and
 * reclaimable pages are a process's or a cache's.
 */
static void pages_taken(struct page *page, unsigned int order, gfp_t flags,
			unsigned long caller)
{
	unsigned int each = flags & __GFP_COMP ? order : 0;
	struct pa_item item = { .bytes = PAGE_SIZE << each,
				.taken = PA_TAKEN_PAGE };
	unsigned long i;

	if (!page || (flags & (__GFP_MOVABLE | __GFP_RECLAIMABLE)))
		return;
	pages_freed(page, order - each);
	if (!find_taker(&item, caller))
		return;
	for (i = 0; i < BIT(order - each); i++) {
		item.address = page + i;
		pa_take(&item);
	}
}

/* A program may also hold a module outside perf, as by opening its device. */
static void module_counted(struct module *module, unsigned long caller,
			   int change)
{
	struct pa_item item = { .address = module,
				.call = taker(),
				.taken = PA_TAKEN_MODULE };

	if (!item.call) {
		if (can_lock() && pa_current_party() == PA_OTHER_PROGRAM)
			pa_count_foreign(module, change);
		return;
	}
	/* After its last put a module may go, and is freed a grace period later. */
	rcu_read_lock();
	item.by_itself = pa_module_stays(module) &&
			 within_module(caller, module);
	rcu_read_unlock();
	if (change < 0) {
		pa_give_back(&item);
		return;
	}
	item.site = pa_site(item.call, caller, NULL);
	pa_take(&item);
}

static void module_taken(const struct pa_tracepoint_ops *ops,
			 struct module *module, unsigned long caller)
{
	module_counted(module, caller, 1);
}

static void module_given(const struct pa_tracepoint_ops *ops,
			 struct module *module, unsigned long caller)
{
	module_counted(module, caller, -1);
}

/* The counts are read before the switch moves the references of lazy CPUs. */
static void task_switches(const struct task_struct *prev,
			  const struct task_struct *next)
{
	struct pa_call *call = pa_call_of(pa_running_of(prev, PA_IN_TRACE));

	if (call)
		pa_window_pause(call);
	call = pa_call_of(pa_running_of(next, PA_IN_TRACE));
	if (call)
		pa_window_resume(call);
	pa_cpu_switches(prev, next);
}

/* RCU's callbacks put much of what tasks held, and are no part of the call under them. */
static void softirq_runs(unsigned int softirq, bool begins)
{
	struct pa_call *call;
	unsigned long flags;

	if (softirq != RCU_SOFTIRQ)
		return;
	local_irq_save(flags);
	call = pa_call_of(pa_running_of(current, PA_IN_TRACE));
	if (call && begins)
		pa_window_pause(call);
	pa_cpu_runs_callbacks(begins);
	if (call && !begins)
		pa_window_resume(call);
	local_irq_restore(flags);
}

const struct pa_tracepoint_ops pa_tracepoint_ops = {
	.general = kmalloced,
	.slab = slab_taken,
	.percpu = percpu_taken,
	.free = freed,
	.pages = pages_taken,
	.free_pages = pages_freed,
	.module_get = module_taken,
	.module_put = module_given,
	.task_switch = task_switches,
	.softirq = softirq_runs,
};

/* The real free comes seconds later, in bulk. */
static void on_rcu_free(struct pa_probe_run *run, struct pt_regs *regs)
{
	pa_forget_address(pa_rcu_freed(pa_argument(regs, 0),
				       pa_argument(regs, 1)));
}

/*
 * What a page fault or a uprobe's write takes is the address space's or the page
 * cache's. What finds vmap() its addresses goes on to describe the free ones, and
 * what is loaded for an idr stays with the CPU.
 */
static void mute(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->muted = true;
}

static void unmute(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->call->muted = false;
}

/* For one without a tracepoint. What it takes for itself counts as part of its result. */
static void on_allocator(struct pa_probe_run *run, struct pt_regs *regs)
{
	run->argument = pa_argument(regs, 0);
	run->site = pa_site(run->call, pa_return_address(regs), regs);
	mute(run, regs);
}

static void after_allocator(struct pa_probe_run *run, struct pt_regs *regs,
			    enum pa_word_taken taken, unsigned long bytes)
{
	struct pa_item item = { .address = (void *)pa_return_value(regs),
				.call = run->call,
				.site = run->site,
				.taken = taken };

	unmute(run, regs);
	if (!item.address)
		return;
	item.bytes = min_t(unsigned long, bytes, U32_MAX);
	pa_forget_address(item.address);
	pa_take(&item);
}

static void after_vmalloc(struct pa_probe_run *run, struct pt_regs *regs)
{
	after_allocator(run, regs, PA_TAKEN_VMALLOC,
			PAGE_ALIGN((unsigned long)run->argument));
}

static void on_vfree(struct pa_probe_run *run, struct pt_regs *regs)
{
	pa_forget_address(pa_argument(regs, 0));
}

static void after_insn_slot(struct pa_probe_run *run, struct pt_regs *regs)
{
	after_allocator(run, regs, PA_TAKEN_INSN_SLOT,
			pa_insn_slot_bytes(run->argument));
}

static void on_insn_slot_free(struct pa_probe_run *run, struct pt_regs *regs)
{
	pa_forget_address(pa_argument(regs, 1));
}

static void on_queue(struct pa_probe_run *run, struct pt_regs *regs)
{
	const struct work_struct *work = pa_argument(regs, 2);
	int type;

	if (pa_code_is_followed((unsigned long)work->func, &type))
		pa_queue_work(run->call, work);
}

/* clang-format off */
const struct pa_probe pa_item_probes[] = {
	{ { "kvfree_call_rcu" }, NULL, on_rcu_free, .anywhere = true,
	  .absent = IS_ENABLED(CONFIG_TINY_RCU) },
	{ { "vfree" }, NULL, on_vfree, .anywhere = true },
	{ { "vfree_atomic" }, NULL, on_vfree, .anywhere = true },
	{ { "__vmalloc_node_range_noprof", "__vmalloc_node_range" }, NULL, on_allocator,
	  after_vmalloc, .optional = true },
	{ { "__free_insn_slot" }, NULL, on_insn_slot_free, .anywhere = true,
	  .absent = !PA_HAS_INSN_SLOTS },
	{ { "__get_insn_slot" }, NULL, on_allocator, after_insn_slot,
	  .absent = !PA_HAS_INSN_SLOTS },

	{ { "handle_mm_fault" }, NULL, mute, unmute },
	{ { "__anon_vma_prepare" }, NULL, mute, unmute },
	{ { "alloc_vmap_area", "alloc_vmap_area.constprop.0", "alloc_vmap_area.isra.0" },
	  NULL, mute, unmute, .optional = true },
	{ { "idr_preload" }, NULL, mute, unmute, .optional = true },

	{ { "queue_work_on" }, NULL, on_queue },
	{ { "queue_delayed_work_on" }, NULL, on_queue },
	{ { "mod_delayed_work_on" }, NULL, on_queue },
	{}
};

/* clang-format on */
