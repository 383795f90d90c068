// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hash.h>

#include "compat/arch.h"
#include "compat/cgroup.h"
#include "compat/memory.h"
#include "compat/sample.h"
#include "ledger/borrowed.h"
#include "ledger/churn.h"
#include "ledger/hooks.h"
#include "ledger/losses.h"

#define OPENER_BITS 8

struct pa_module_loan pa_modules[PA_MAX_MODULES];
unsigned int pa_nr_modules;

/* Each thread's latest open. A collision only loses the evidence. */
static struct opener {
	const struct task_struct *thread;
	const struct perf_event *event;
	struct pa_task_loan loan;
} openers[1 << OPENER_BITS];

#define for_each_module(loan) \
	for (loan = pa_modules; loan < pa_modules + pa_nr_modules; loan++)

static struct pa_module_loan *module_loan(const struct module *module)
{
	struct pa_module_loan *loan;

	for_each_module(loan)
		if (loan->module == module)
			return loan;
	return NULL;
}

/* A window lasts while any event is being created or freed. */
void pa_modules_window_opens(void)
{
	struct pa_module_loan *loan;
	long refs;

	for_each_module(loan) {
		refs = pa_module_refs(loan->module);
		if (loan->known)
			loan->foreign += refs - loan->expected;
		loan->expected = refs;
		loan->known = true;
		loan->involved = false;
		loan->births = 0;
		loan->deaths = 0;
	}
}

void pa_modules_window_closes(void)
{
	struct pa_module_loan *loan;
	long gained;

	for_each_module(loan) {
		if (!loan->known || !loan->involved)
			continue;
		gained = pa_module_refs(loan->module) - loan->expected;
		if (!gained || pa_is_damaged())
			continue;
		/* A driver may take its own module for as long as an event lives. */
		if (gained > 0 && loan->births)
			loan->per_event =
				max(loan->per_event,
				    DIV_ROUND_UP(gained,
						 max(loan->births - loan->deaths,
						     1L)));
		if (!loan->stray) {
			loan->born_ns = pa_coarse_ns();
			pa_actor_is_current(&loan->actor);
		}
		loan->stray += gained;
		loan->expected += gained;
	}
}

/* An event that no PMU accepted may have been offered to all of them. */
void pa_modules_saw_failure(void)
{
	struct pa_module_loan *loan;

	for_each_module(loan)
		loan->involved = true;
}

/* After a loss, what moved meanwhile says nothing about anybody. */
void pa_borrowed_forget(void)
{
	struct pa_module_loan *loan;

	for_each_module(loan)
		loan->known = false;
}

static void expect_of_module(const struct module *module, int change)
{
	struct pa_module_loan *loan = module ? module_loan(module) : NULL;

	if (loan) {
		pa_churn_touch(module);
		loan->expected += change;
		loan->births += change > 0;
		loan->deaths += change < 0;
		loan->involved = true;
	}
}

static void expect_of_modules(const struct perf_event *event, int change)
{
	const struct trace_event_call *call = pa_event_trace_call(event);

	if (event->pmu)
		expect_of_module(pa_peek(event->pmu->module), change);
	if (call)
		expect_of_module(pa_trace_call_module(call), change);
}

/*
 * A PMU that was never unregistered names a module that is gone. One that passes
 * under the lock has yet to reach module_changed(), so it may be read until then.
 */
static bool module_stays(const struct module *module)
{
	enum module_state state = pa_peek(module->state);

	/* Memory that is gone reads as LIVE, so the pointer must come second. */
	smp_rmb();
	return (state == MODULE_STATE_LIVE || state == MODULE_STATE_COMING) &&
	       pa_peek(module->mkobj.mod) == module;
}

static void watch_module(const struct pmu *pmu, void *data)
{
	struct module *module = pa_peek(pmu->module);
	unsigned long flags;

	if (!module)
		return;
	pa_lock(flags);
	if (!module_loan(module) && pa_nr_modules < PA_MAX_MODULES &&
	    module_stays(module))
		pa_modules[pa_nr_modules++] =
			(struct pa_module_loan){ .module = module };
	pa_unlock(flags);
}

void pa_modules_find(void)
{
	pa_visit_pmus(watch_module, NULL);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct pa_module_loan *loan;
	unsigned long flags;

	if (state == MODULE_STATE_LIVE)
		pa_modules_find();
	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	pa_lock(flags);
	loan = module_loan(module);
	if (loan)
		*loan = pa_modules[--pa_nr_modules];
	pa_unlock(flags);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int pa_borrowed_start(void)
{
	return register_module_notifier(&module_notifier);
}

/* Only once the hooks are gone: they read the modules that this retires. */
void pa_borrowed_stop(void)
{
	unregister_module_notifier(&module_notifier);
}

/* The references on a pinned @task, apart from those of its contexts. */
static int task_refs(const struct task_struct *task)
{
	int i, refs = refcount_read(&task->usage);

	for (i = 0; i < PA_TASK_CONTEXTS; i++)
		refs -= !!READ_ONCE(task->PA_TASK_CONTEXT(i));
	return refs;
}

/*
 * Stands still unless the caller sleeps or @task gets a turn. Only then is a
 * change in @task's count likely to be the call's own doing.
 */
static unsigned long switches_around(const struct task_struct *task)
{
	if (task == current)
		return current->nvcsw;
	return current->nvcsw + pa_peek(task->nvcsw) + pa_peek(task->nivcsw);
}

static void lend(struct pa_task_loan *loan, const struct task_struct *task,
		 int to_drop)
{
	loan->task = task;
	if (!task)
		return;
	loan->start_time = task->start_time;
	loan->switches = switches_around(task);
	loan->expected = task_refs(task) - to_drop;
}

/* By now the task may be gone, as it should be if ours was the last. */
static noinline void record_strays(const struct pa_task_loan *loan)
{
	const struct task_struct *task = loan->task;
	int i, stray = pa_peek_int(&task->usage) - loan->expected;
	struct pa_entry *entry;

	for (i = 0; i < PA_TASK_CONTEXTS && stray > 0; i++)
		stray -= !!pa_task_context(task, i);
	if (stray <= 0 || pa_peek(task->start_time) != loan->start_time)
		return;

	entry = pa_ledger_find(PA_TASK, task) ?: pa_ledger_add(PA_TASK, task);
	if (!entry)
		return;
	if (entry->task.start_time != loan->start_time || !entry->task.stray) {
		entry->task = (struct pa_task_memory){ loan->start_time };
		pa_born_now(entry);
	}
	entry->task.stray += stray;
	if (switches_around(task) == loan->switches)
		entry->task.sure += stray;
}

/* The usual case: a task's own event. It can be read without peeking. */
static bool is_plainly_returned(const struct pa_task_loan *loan)
{
	return loan->task == current && task_refs(current) <= loan->expected;
}

inline void pa_returned(const struct pa_task_loan *loan)
{
	if (loan->task && !is_plainly_returned(loan))
		record_strays(loan);
}

struct pa_entry *pa_cgroup_adopt(const struct cgroup_subsys_state *css)
{
	struct pa_entry *entry = pa_ledger_find(PA_CGROUP, css);
	struct pa_css_view view;

	pa_read_css(css, &view);
	if (entry && entry->id == view.serial)
		return entry;
	if (entry)
		pa_ledger_remove(entry);
	entry = pa_ledger_add(PA_CGROUP, css);
	if (entry)
		entry->id = view.serial;
	return entry;
}

static struct opener *opener_slot(void)
{
	return &openers[hash_ptr(current, OPENER_BITS)];
}

inline void pa_borrowed_by(const struct perf_event *event,
			   enum pa_origin origin)
{
	const struct cgroup_subsys_state *css = pa_event_css(event);
	struct opener *opener = opener_slot();
	struct pa_entry *entry;

	if (pa_nr_modules)
		expect_of_modules(event, 1);
	if (css) {
		entry = pa_cgroup_adopt(css);
		if (entry && !entry->born_ns)
			pa_born_now(entry);
	}
	if (origin == PA_OPENED && event->hw.target) {
		WRITE_ONCE(opener->thread, current);
		opener->event = event;
		/* The system call has a reference of its own on the target. */
		lend(&opener->loan, event->hw.target, 1);
	}
}

inline void pa_returning_from(const struct perf_event *event,
			      struct pa_task_loan *loan)
{
	if (pa_nr_modules)
		expect_of_modules(event, -1);
	lend(loan, event->hw.target, 1);
}

/* The slot may still be that of the thread's last call. */
static int open_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct opener *opener = opener_slot();

	if (READ_ONCE(opener->thread) == current)
		WRITE_ONCE(opener->thread, NULL);
	return 0;
}

static noinline void settle_open(struct opener *opener, bool failed)
{
	unsigned long flags;

	pa_lock(flags);
	if (opener->thread == current) {
		if (failed && !pa_ledger_find(PA_EVENT, opener->event))
			opener->loan.expected--;
		pa_returned(&opener->loan);
	}
	pa_unlock(flags);
}

static void wipe_opener(struct opener *opener)
{
	unsigned long flags;

	pa_lock(flags);
	if (opener->thread == current)
		pa_wipe(opener, sizeof(*opener));
	pa_unlock(flags);
}

static int open_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	bool failed = IS_ERR_VALUE(regs_return_value(regs));
	struct opener *opener = opener_slot();

	if (READ_ONCE(opener->thread) != current)
		return 0;
	/* Unlocked: a colliding thread can only make it skip the evidence. */
	if (failed || !data_race(is_plainly_returned(&opener->loan)))
		settle_open(opener, failed);
	if (IS_ENABLED(CONFIG_DEBUG_KMEMLEAK))
		wipe_opener(opener);
	return 0;
}

struct pa_hook pa_open_hooks[] = { { { PA_SYSCALL_NAME("perf_event_open") },
				     { .entry_handler = open_entry,
				       .handler = open_return,
				       .maxactive = PA_MAX_SLEEPERS } },
				   {} };
