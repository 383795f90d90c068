// SPDX-License-Identifier: GPL-2.0-only
/*
 * What takes and gives back. Only a running call into perf takes anything.
 * Memory is freed anywhere, but a put counts only inside such a call, since the
 * object has other holders.
 */
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/module.h>
#include <linux/path.h>

#include "ledger/pmus.h"
#include "trace/probe.h"

/* Reclaim works for the whole machine, whoever set it off. */
static struct pa_call *taker(void)
{
	struct pa_call *call;

	if (in_nmi() || pa_lock_is_ours())
		return NULL;
	call = pa_call_running();
	if (!call || call->muted ||
	    (!call->level && (current->flags & PF_MEMALLOC)))
		return NULL;
	return call;
}

/* An NMI must not wait for our lock. Nothing that perf takes is freed in one. */
static void freed(const void *address)
{
	if (!in_nmi() && !pa_lock_is_ours())
		pa_forget_address(address);
}

/* Bulk frees have no tracepoint, so reuse may be the first sign of a free. */
static void allocated(enum pa_word_taken taken, const void *address,
		      size_t size, unsigned long caller)
{
	struct pa_holding holding = { .address = address,
				      .bytes = size,
				      .taken = taken };

	if (ZERO_OR_NULL_PTR(address))
		return;
	freed(address);
	holding.call = taker();
	if (!holding.call)
		return;
	holding.site = pa_site(holding.call, caller, NULL);
	pa_take(&holding);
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

/*
 * A block that is not compound may be split, and freed page by page. Movable and
 * reclaimable pages are a process's or a cache's.
 */
static void pages_taken(struct page *page, unsigned int order, gfp_t flags,
			unsigned long caller)
{
	unsigned int each = flags & __GFP_COMP ? order : 0;
	unsigned long i;

	if (!page || (flags & (__GFP_MOVABLE | __GFP_RECLAIMABLE)))
		return;
	for (i = 0; i < BIT(order - each); i++)
		allocated(PA_TAKEN_PAGE, page + i, PAGE_SIZE << each, caller);
}

static void pages_freed(struct page *page, unsigned int order)
{
	unsigned long i;

	for (i = 0; i < BIT(order); i++)
		freed(page + i);
}

static bool module_holding(struct pa_holding *holding, struct module *module,
			   unsigned long caller)
{
	*holding = (struct pa_holding){
		.address = module,
		.call = taker(),
		.taken = PA_TAKEN_MODULE,
	};
	if (!holding->call)
		return false;
	/* After its last put it may be going, and is freed a grace period later. */
	rcu_read_lock();
	holding->by_itself = pa_module_stays(module) &&
			     within_module(caller, module);
	rcu_read_unlock();
	return true;
}

static void module_taken(struct module *module, unsigned long caller)
{
	struct pa_holding holding;

	if (!module_holding(&holding, module, caller))
		return;
	holding.site = pa_site(holding.call, caller, NULL);
	pa_take(&holding);
}

static void module_given(struct module *module, unsigned long caller)
{
	struct pa_holding holding;

	if (module_holding(&holding, module, caller))
		pa_give_back(&holding);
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
};

/* The real free comes seconds later, in bulk. */
static void on_rcu_free(struct pa_probe_run *visit, struct pt_regs *regs)
{
	pa_forget_address(pa_rcu_freed(pa_argument(regs, 0),
				       pa_argument(regs, 1)));
}

/* What is listed of @object has its count, and is freed through a tracepoint. */
static struct pa_holding reference(const struct pa_probe_run *visit,
				   const void *object)
{
	enum pa_word_taken taken = visit->probe->taken;

	if (IS_ERR_OR_NULL(object))
		object = NULL;
	else if (taken == PA_TAKEN_PATH)
		object = ((const struct path *)object)->dentry;
	else if (taken == PA_TAKEN_PROGRAM)
		object = ((const struct bpf_prog *)object)->aux;
	return (struct pa_holding){ .address = object,
				    .call = visit->call,
				    .site = visit->site,
				    .taken = taken };
}

static void got(const struct pa_probe_run *visit, const void *object)
{
	struct pa_holding holding = reference(visit, object);

	if (holding.address)
		pa_take(&holding);
}

static void on_put(struct pa_probe_run *visit, struct pt_regs *regs)
{
	struct pa_holding holding = reference(visit, pa_argument(regs, 0));

	pa_give_back(&holding);
}

static void on_getter(struct pa_probe_run *visit, struct pt_regs *regs)
{
	visit->site = pa_site(visit->call, pa_return_address(regs), regs);
}

static void on_get(struct pa_probe_run *visit, struct pt_regs *regs)
{
	on_getter(visit, regs);
	got(visit, pa_argument(regs, 0));
}

static void after_getter(struct pa_probe_run *visit, struct pt_regs *regs)
{
	got(visit, (void *)regs_return_value(regs));
}

static void after_fdget(struct pa_probe_run *visit, struct pt_regs *regs)
{
	unsigned long word = regs_return_value(regs);

	if (word & FDPUT_FPUT)
		got(visit, (void *)(word & ~3UL));
}

/* perf_event_get() hands a perf file to its caller, and puts only other files. */
static void after_fget(struct pa_probe_run *visit, struct pt_regs *regs)
{
	const struct file *file = (void *)regs_return_value(regs);

	if (!file || !pa_ledger_has(PA_EVENT, file->private_data))
		got(visit, file);
}

/* perf_mmap() takes its user once it has a new buffer. */
static void after_buffer(struct pa_probe_run *visit, struct pt_regs *regs)
{
	if (regs_return_value(regs))
		got(visit, current_user());
}

static void begin_lookup(struct pa_probe_run *visit, struct pt_regs *regs,
			 int path)
{
	on_getter(visit, regs);
	visit->argument = pa_argument(regs, path);
	visit->call->muted = true;
}

static void on_name_lookup(struct pa_probe_run *visit, struct pt_regs *regs)
{
	begin_lookup(visit, regs, 2);
}

static void on_namespace_lookup(struct pa_probe_run *visit,
				struct pt_regs *regs)
{
	begin_lookup(visit, regs, 0);
}

static void after_lookup(struct pa_probe_run *visit, struct pt_regs *regs)
{
	visit->call->muted = false;
	if (!(int)regs_return_value(regs))
		got(visit, visit->argument);
}

/* clang-format off */
const struct pa_probe pa_holding_probes[] = {
	{ { "kvfree_call_rcu" }, NULL, on_rcu_free, .anywhere = true,
	  .absent = IS_ENABLED(CONFIG_TINY_RCU) },
	{ { "put_pid_ns" }, NULL, on_put, NULL, PA_TAKEN_PID_NAMESPACE, WITHOUT(PID_NS) },

	{ { "free_uid" }, NULL, on_put, NULL, PA_TAKEN_USER, WITHOUT(MULTIUSER) },
	{ { "rb_alloc" }, NULL, on_getter, after_buffer, PA_TAKEN_USER, WITHOUT(MULTIUSER) },

	{ { "mmput" }, NULL, on_put, NULL, PA_TAKEN_MM },
	{ { "get_task_mm" }, NULL, on_getter, after_getter, PA_TAKEN_MM },

	{ { "fput" }, NULL, on_put, NULL, PA_TAKEN_FILE },
	{ { PA_FDGET }, NULL, on_getter, after_fdget, PA_TAKEN_FILE },
	{ { "fget" }, NULL, on_getter, after_fget, PA_TAKEN_FILE },

	{ { "path_put" }, NULL, on_put, NULL, PA_TAKEN_PATH },
	{ { "path_get" }, NULL, on_get, NULL, PA_TAKEN_PATH },
	{ { "kern_path" }, NULL, on_name_lookup, after_lookup, PA_TAKEN_PATH },
	{ { "ns_get_path" }, NULL, on_namespace_lookup, after_lookup, PA_TAKEN_PATH },

	{ { "bpf_prog_put" }, NULL, on_put, NULL, PA_TAKEN_PROGRAM, WITHOUT(BPF_SYSCALL) },
	{ { "bpf_prog_inc" }, NULL, on_get, NULL, PA_TAKEN_PROGRAM, WITHOUT(BPF_SYSCALL) },
	{ { "bpf_prog_get" }, NULL, on_getter, after_getter, PA_TAKEN_PROGRAM,
	  WITHOUT(BPF_SYSCALL) },
	{ { "bpf_prog_get_type_dev" }, NULL, on_getter, after_getter, PA_TAKEN_PROGRAM,
	  WITHOUT(BPF_SYSCALL) },

	{ { "trace_event_dyn_put_ref" }, NULL, on_put, NULL, PA_TAKEN_TRACE_EVENT,
	  .absent = !PA_COUNTS_TRACE_EVENTS },
	{ { "trace_event_dyn_try_get_ref" }, NULL, on_get, NULL, PA_TAKEN_TRACE_EVENT,
	  .absent = !PA_COUNTS_TRACE_EVENTS },
	{}
};

/* clang-format on */
