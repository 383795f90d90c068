// SPDX-License-Identifier: GPL-2.0-only
/* Arms and disarms a trace, runs its probes, and ends its rounds. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/kernel.h"
#include "hooks/hooks.h"
#include "trace/changes.h"
#include "trace/code.h"
#include "trace/cpus.h"
#include "trace/probe.h"
#include "trace/trace.h"
#include "trace/window.h"

struct armed_probe {
	struct pa_hook hook;
	const struct pa_probe *probe;
	atomic64_t spent_ns;
};

/* Nests inside capture_mutex. */
static DEFINE_MUTEX(trace_mutex);

static struct {
	struct armed_probe probes[PA_MAX_HOOKS_AT_ONCE];
	struct pa_hook *hooks[PA_MAX_HOOKS_AT_ONCE];
	int nr_hooks;
	char unhooked[256], unwatched[192];
} * trace;

/* Returns whether the function concerns the trace. */
static bool enter(struct pa_probe_run *run, struct kretprobe *kretprobe,
		  struct pt_regs *regs)
{
	struct armed_probe *armed =
		container_of(kretprobe, struct armed_probe, hook.probe);
	const struct pa_probe *probe = armed->probe;

	if (pa_lock_is_ours() || (probe->applies && !probe->applies(regs)))
		return false;
	*run = (struct pa_probe_run){ probe };
	if (!probe->anywhere) {
		run->call = pa_call_running();
		if (run->call && run->call->muted)
			return false;
		if (probe->hook)
			run->call = pa_call_begin(probe->hook, run->call);
		if (!run->call)
			return false;
	}
	if (probe->hook) {
		run->call->function = (unsigned long)kretprobe->kp.addr;
		run->call->spent_ns = &armed->spent_ns;
	}
	if (probe->enter)
		probe->enter(run, regs);
	if (probe->hook && !probe->watches_nothing)
		pa_window_enter(run->call, run->subject);
	return true;
}

/* The handlers keep interrupts off, since a softirq pauses the task's window. */
static int on_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct pa_probe_run run;
	unsigned long flags;

	local_irq_save(flags);
	enter(&run, container_of(kprobe, struct kretprobe, kp), regs);
	local_irq_restore(flags);
	return 0;
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *armed = pa_kretprobe_of(instance);
	struct pa_probe_data *data = (struct pa_probe_data *)instance->data;
	unsigned long flags;
	bool entered;

	local_irq_save(flags);
	entered = armed && enter(&data->run, armed, regs);
	if (entered && data->run.probe->hook)
		pa_running_begin(&data->running, PA_IN_TRACE);
	local_irq_restore(flags);
	return !entered;
}

static void end_holds(u64 event)
{
	bool more;

	do {
		pa_lock();
		more = pa_end_one_hold(event);
		pa_unlock();
	} while (more);
}

/* Returns the event whose last call this was, or 0. */
static u64 leave(struct pa_probe_data *data, struct pt_regs *regs)
{
	struct pa_probe_run *run = &data->run;
	/* Some return an int, whose upper half is anything. */
	int result = pa_return_value(regs);
	u64 ended;

	if (run->probe->leave)
		run->probe->leave(run, regs);
	if (!run->probe->hook)
		return 0;
	if (run->probe->fails && result < 0 && result >= -MAX_ERRNO)
		run->call->error = -result;
	if (!run->probe->watches_nothing)
		pa_window_leave(run->call);
	ended = run->probe->ends_event ? run->call->event : 0;
	pa_running_end(&data->running);
	pa_call_end(run->call);
	return ended;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long flags;
	u64 ended;

	local_irq_save(flags);
	ended = leave((struct pa_probe_data *)instance->data, regs);
	local_irq_restore(flags);
	/* An event may have very many holds. */
	if (ended)
		end_holds(ended);
	return 0;
}

static void add_unhooked(const char *name)
{
	size_t length = strlen(trace->unhooked);

	scnprintf(trace->unhooked + length, sizeof(trace->unhooked) - length,
		  "%s%s", length ? "," : "", name);
}

static bool arm_probe(const struct pa_probe *probe)
{
	struct armed_probe *armed = &trace->probes[trace->nr_hooks];

	if (probe->absent || WARN_ON(trace->nr_hooks == PA_MAX_HOOKS_AT_ONCE))
		return true;
	*armed = (struct armed_probe){ .probe = probe };
	memcpy(armed->hook.names, probe->names, sizeof(probe->names));
	if (probe->hook || probe->leave) {
		armed->hook.probe.entry_handler = on_entry;
		armed->hook.probe.handler = on_return;
		armed->hook.probe.data_size = sizeof(struct pa_probe_data);
		armed->hook.probe.maxactive = PA_MAX_SLEEPERS;
	} else {
		armed->hook.probe.kp.pre_handler = on_hit;
	}
	if (pa_hook_arm(&armed->hook, !probe->optional)) {
		trace->hooks[trace->nr_hooks++] = &armed->hook;
		return true;
	}
	if (!probe->optional)
		add_unhooked(probe->names[0]);
	return false;
}

static void disarm(void)
{
	pa_tracepoints_stop(&pa_tracepoint_ops);
	pa_running_stop(PA_IN_TRACE);
	pa_hooks_disarm(trace->hooks, trace->nr_hooks);
	pa_windows_destroy();
	pa_sites_destroy();
	pa_table_destroy();
	kvfree(trace);
	trace = NULL;
}

/* What gives back is armed before what takes, and that before the calls. */
static int arm(void)
{
	const struct pa_probe *probe;
	const char *missing;
	int error = pa_table_create()	      ?:
			    pa_sites_create() ?:
						pa_windows_create();

	if (error)
		return error;
	pa_hidden_kinds(trace->unwatched, sizeof(trace->unwatched));
	if (!pa_code_start())
		add_unhooked("perf's workers and timers");
	pa_running_start(PA_IN_TRACE);
	missing = pa_tracepoints_start(&pa_tracepoint_ops);
	for (probe = pa_item_probes; probe->names[0] && !missing; probe++) {
		/* What is freed there would look leaked. */
		if (!arm_probe(probe) && probe->anywhere && !probe->optional)
			missing = probe->names[0];
	}
	if (missing) {
		pr_err("cannot trace without %s\n", missing);
		return -EOPNOTSUPP;
	}
	pa_cpus_start();
	for (probe = pa_lookup_probes; probe->names[0]; probe++)
		arm_probe(probe);
	for (probe = pa_call_probes; probe->names[0]; probe++)
		arm_probe(probe);
	return 0;
}

int pa_trace_arm(void)
{
	int error = mutex_lock_killable(&trace_mutex);

	if (error)
		return error;
	if (trace) {
		error = -EBUSY;
	} else {
		trace = kvzalloc(sizeof(*trace), GFP_KERNEL);
		error = trace ? arm() : -ENOMEM;
		if (error && trace)
			disarm();
	}
	mutex_unlock(&trace_mutex);
	return error;
}

void pa_trace_disarm(void)
{
	mutex_lock(&trace_mutex);
	disarm();
	mutex_unlock(&trace_mutex);
}

long pa_refs_of(const struct pa_item *item)
{
	const struct module *module = item->address;

	if (item->role != PA_TAKE)
		return pa_count_of(pa_object_of(item));
	return pa_peek(module->mkobj.mod) == module ?
		       pa_peek_module_refs(module) :
		       0;
}

/* Any of these calls may have opened the window. */
static u64 spent_around(const struct pa_call *call)
{
	u64 spent_ns = 0;

	for (; call; call = call->outer)
		spent_ns += call->spent_ns ? atomic64_read(call->spent_ns) : 0;
	return spent_ns;
}

static void end_round_of(struct pa_item *item, u64 round_ns)
{
	if (item->role == PA_NOTE) {
		item->refs_then = pa_refs_of(item);
	} else if (item->role == PA_HOLD || item->role == PA_SUM) {
		item->share =
			min(spent_around(item->call) / (round_ns / 1000 + 1),
			    1000ULL);
	} else if (item->taken == PA_TAKEN_MODULE) {
		item->refs_then = pa_refs_of(item);
		item->foreign_then = pa_newest_item(item->address)->foreign;
	}
}

u32 pa_trace_end_round(void)
{
	u64 round_ns = ktime_get_ns() - pa_table.round_ns;
	struct pa_item *item;
	u32 round, i;

	/* A reaped task's callback queues its free, and that its credentials'. */
	for (i = 0; i < 3; i++)
		rcu_barrier();
	/* vfree() keeps an area's addresses until this; new ones need page tables. */
	vm_unmap_aliases();
	mutex_lock(&trace_mutex);
	round = pa_table.round;
	WRITE_ONCE(pa_table.round, round + 1);
	for (i = 0; i < READ_ONCE(pa_table.used); i++) {
		pa_lock();
		item = pa_item_at(i);
		if (item && item->call->round == round)
			end_round_of(item, round_ns);
		pa_unlock();
		cond_resched();
	}
	for (i = 0; i < trace->nr_hooks; i++)
		atomic64_set(&trace->probes[i].spent_ns, 0);
	pa_table.round_ns = ktime_get_ns();
	mutex_unlock(&trace_mutex);
	return round + 1;
}

void pa_trace_pause(bool paused)
{
	int i;

	mutex_lock(&trace_mutex);
	/* A probe that an interrupt's handler misses costs one put, or one get. */
	for (i = 0; i < trace->nr_hooks; i++)
		if (READ_ONCE(trace->hooks[i]->probe.nmissed))
			pa_table_lose("trace_missed");
	WRITE_ONCE(pa_table.paused, paused);
	pa_table.round_ns = ktime_get_ns();
	mutex_unlock(&trace_mutex);
}

bool pa_trace_lock(struct pa_trace_record *record)
{
	if (mutex_lock_killable(&trace_mutex))
		return false;
	if (!trace || !pa_table.paused) {
		mutex_unlock(&trace_mutex);
		return false;
	}
	*record = (struct pa_trace_record){
		.rounds = pa_table.round,
		.start_ns = pa_table.start_ns,
		.limit = pa_table.limit,
		.used = READ_ONCE(pa_table.used),
		.lost = READ_ONCE(pa_table.lost),
		.unhooked = *trace->unhooked ? trace->unhooked : NULL,
		.unwatched = *trace->unwatched ? trace->unwatched : NULL,
	};
	return true;
}

void pa_trace_unlock(void)
{
	mutex_unlock(&trace_mutex);
}
