// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares the reference counts of modules and tasks before and after perf's
 * calls, and remembers the cgroups that events have used.
 */
#include <linux/hash.h>

#include "compat/arch.h"
#include "compat/cgroup.h"
#include "compat/layout.h"
#include "compat/sample.h"
#include "ledger/borrowed.h"
#include "ledger/churn.h"
#include "ledger/losses.h"

#define OPENER_BITS 8

struct pa_module_loan pa_modules[PA_MAX_MODULES];
unsigned int pa_nr_modules;

/* Each thread's latest open. On a collision, one open goes unchecked. */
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

/* After a loss, the expected counts are out of date. */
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
 * Whether @module may be read directly. A PMU that was never unregistered can
 * name one that is gone. One that passes under the lock has yet to reach
 * module_changed(), which drops it from the table.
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

	if (!module)
		return;
	pa_lock();
	if (!module_loan(module) && pa_nr_modules < PA_MAX_MODULES &&
	    module_stays(module))
		pa_modules[pa_nr_modules++] =
			(struct pa_module_loan){ .module = module };
	pa_unlock();
}

void pa_modules_find(void)
{
	pa_visit_pmus(watch_module, NULL);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct pa_module_loan *loan;

	if (state == MODULE_STATE_LIVE)
		pa_modules_find();
	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	pa_lock();
	loan = module_loan(module);
	if (loan)
		*loan = pa_modules[--pa_nr_modules];
	pa_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int pa_borrowed_start(void)
{
	return register_module_notifier(&module_notifier);
}

/* Call after the hooks are gone: they rely on the notifier to drop modules. */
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
 * Changes if the caller sleeps or @task runs. While it does not, a change in
 * @task's count is likely to come from the call itself.
 */
static unsigned long switches_around(const struct task_struct *task)
{
	if (task == current)
		return current->nvcsw;
	return current->nvcsw + pa_peek(task->nvcsw) + pa_peek(task->nivcsw);
}

/* Notes the count of a pinned @task, of which the call will drop one. */
static void lend(struct pa_task_loan *loan, const struct task_struct *task)
{
	loan->task = task;
	if (!task)
		return;
	loan->start_time = task->start_time;
	loan->switches = switches_around(task);
	loan->expected = task_refs(task) - 1;
}

/*
 * Ends @loan, and records the references that its task has too many. The task
 * may be gone by now, if perf's reference was the last.
 */
void pa_returned(const struct pa_task_loan *loan)
{
	const struct task_struct *task = loan->task;
	struct pa_entry *entry;
	int i, stray;

	/* The usual case, a task's own event, needs no costly peek. */
	if (!task || (task == current && task_refs(task) <= loan->expected))
		return;
	stray = pa_peek_int(&task->usage) - loan->expected;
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

void pa_borrowed_by(const struct perf_event *event, enum pa_origin origin)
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
		lend(&opener->loan, event->hw.target);
	}
}

void pa_returning_from(const struct perf_event *event,
		       struct pa_task_loan *loan)
{
	if (pa_nr_modules)
		expect_of_modules(event, -1);
	lend(loan, event->hw.target);
}

/* The slot may still be that of the thread's last call. */
static int open_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct opener *opener = opener_slot();

	if (READ_ONCE(opener->thread) == current)
		WRITE_ONCE(opener->thread, NULL);
	return 0;
}

static int open_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	bool failed = IS_ERR_VALUE(regs_return_value(regs));
	struct opener *opener = opener_slot();

	if (READ_ONCE(opener->thread) != current)
		return 0;
	pa_lock();
	if (opener->thread == current) {
		/* A failed open has freed its event, and that one's reference. */
		if (failed && !pa_ledger_find(PA_EVENT, opener->event))
			opener->loan.expected--;
		pa_returned(&opener->loan);
		pa_wipe(opener, sizeof(*opener));
	}
	pa_unlock();
	return 0;
}

struct pa_hook pa_open_hooks[] = { { { PA_SYSCALL_NAME("perf_event_open") },
				     { .entry_handler = open_entry,
				       .handler = open_return,
				       .maxactive = PA_MAX_SLEEPERS } },
				   {} };
