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
#include "ledger/helpers.h"
#include "ledger/losses.h"
#include "ledger/pmus.h"
#include "ledger/refusals.h"

#define OPENER_BITS 8

struct pa_module_loan pa_modules[PA_MAX_MODULES];
unsigned int pa_nr_modules;
static unsigned int nr_unowned;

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
		loan->saw_failure = false;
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
		if (!loan->stray || (loan->saw_failure && !loan->failed)) {
			loan->born_ns = pa_coarse_ns();
			pa_actor_is_current(&loan->actor);
		}
		loan->failed += loan->saw_failure && !loan->births ? gained : 0;
		if (loan->births || loan->deaths)
			loan->suspect_type = loan->last_type;
		loan->stray += gained;
		loan->expected += gained;
	}
}

/* An event that no PMU accepted may have been offered to all of them. */
void pa_modules_saw_failure(void)
{
	struct pa_module_loan *loan;

	for_each_module(loan) {
		loan->involved = true;
		loan->saw_failure = true;
	}
}

/* After a loss, the expected counts are out of date. */
void pa_borrowed_forget(void)
{
	struct pa_module_loan *loan;

	for_each_module(loan) {
		loan->known = false;
		loan->turns.counted = false;
	}
}

const struct pa_turns *pa_turns_of(const struct module *module)
{
	const struct pa_module_loan *loan = module_loan(module);

	return loan ? &loan->turns : NULL;
}

static void involve(struct pa_module_loan *loan, int change)
{
	pa_churn_touch(loan->module);
	loan->births += change > 0;
	loan->deaths += change < 0;
	loan->involved = true;
}

static void expect_of_module(const struct module *module, int change)
{
	struct pa_module_loan *loan = module ? module_loan(module) : NULL;

	if (loan) {
		involve(loan, change);
		loan->expected += change;
	}
}

static void expect_of_driver(const struct module *module,
			     const struct perf_event *event, int change)
{
	struct pa_module_loan *loan = module_loan(module);

	if (!loan)
		return;
	loan->last_type = pa_peek(event->pmu->type);
	/* Each event pins the module, so with a count of 0 there was none. */
	if (change > 0)
		pa_turns_birth(&loan->turns, event,
			       IS_ENABLED(CONFIG_MODULE_UNLOAD) &&
				       loan->known && !loan->unowned &&
				       !loan->expected);
	else if (pa_turns_death(&loan->turns, event))
		loan->suspect_type = loan->last_type;
	expect_of_module(module, change);
}

/* The core takes no reference for such an event, but the driver may. */
static void expect_of_unowned(const struct pmu *pmu, int change)
{
	unsigned long code = (unsigned long)pa_peek(pmu->event_init);
	struct pa_module_loan *loan;

	for_each_module(loan)
		if (loan->unowned && within_module(code, loan->module))
			involve(loan, change);
}

static void expect_of_modules(const struct perf_event *event, int change)
{
	const struct trace_event_call *call = pa_event_trace_call(event);
	const struct module *module = event->pmu ? pa_peek(event->pmu->module) :
						   NULL;

	if (module)
		expect_of_driver(module, event, change);
	else if (unlikely(nr_unowned))
		expect_of_unowned(event->pmu, change);
	if (call)
		expect_of_module(pa_trace_call_module(call), change);
}

/* Under RCU. One node of the ring is the list's head, which does not stay. */
static struct module *module_named(const char *name)
{
	struct module *module;

	list_for_each_entry_rcu(module, &THIS_MODULE->list, list)
		if (pa_module_stays(module) && !strcmp(module->name, name))
			return module;
	return NULL;
}

static void watch_module(const struct pmu *pmu, void *data)
{
	const struct pa_pmu *known = pa_pmu_remember(pmu);
	struct module *owner = pa_peek(pmu->module), *module = owner;
	struct pa_module_loan *loan;

	if (!owner && known && *known->module)
		module = module_named(known->module);
	if (!module)
		return;
	pa_lock();
	loan = module_loan(module);
	/* Tested under the lock, it has yet to be dropped from the table. */
	if (!loan && pa_nr_modules < PA_MAX_MODULES &&
	    pa_module_stays(module) && (owner || pa_module_can_go(module))) {
		loan = &pa_modules[pa_nr_modules++];
		*loan = (struct pa_module_loan){ .module = module };
	}
	if (loan && !owner && !loan->unowned) {
		loan->unowned = true;
		loan->turns.counted = false;
		nr_unowned++;
	}
	pa_unlock();
}

void pa_modules_find(void)
{
	mutex_lock(&pa_pmus_mutex);
	pa_visit_pmus(watch_module, NULL);
	mutex_unlock(&pa_pmus_mutex);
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
	if (loan) {
		nr_unowned -= loan->unowned;
		*loan = pa_modules[--pa_nr_modules];
	}
	pa_unlock();
	pa_pmus_module_goes(module);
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
	pa_pmus_stop();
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

	if (unlikely(failed))
		pa_open_refused(regs_return_value(regs));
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
				   { { "perf_event_create_kernel_counter" },
				     { .kp.pre_handler = pa_counter_announce } },
				   {} };
