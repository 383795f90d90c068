// SPDX-License-Identifier: GPL-2.0-only
/* Copies the counts of the modules, tasks and cgroups that perf has pinned. */
#include "capture/borrowed.h"
#include "capture/drivers.h"
#include "capture/names.h"
#include "compat/cgroup.h"
#include "ledger/churn.h"
#include "ledger/modules.h"

static struct pa_borrowed_record *add_row(struct pa_capture *capture,
					  enum pa_word_what what, u64 born_ns,
					  const struct pa_actor *actor)
{
	struct pa_borrowed_record *row =
		pa_row_add(capture->pool, PA_RECORD_BORROWED);

	row->what = what;
	row->age_ms = pa_age_ms(capture, born_ns);
	if (born_ns) {
		row->pid = actor->pid;
		memcpy(row->comm, actor->comm, TASK_COMM_LEN);
	}
	return row;
}

static void add_modules(struct pa_capture *capture)
{
	struct pa_borrowed_record *row;
	char name[MODULE_NAME_LEN];
	struct pa_module_loan loan;
	unsigned int i, in_flight;
	long refs;

	for (i = 0;; i++) {
		pa_lock();
		if (i >= pa_nr_modules) {
			pa_unlock();
			return;
		}
		loan = pa_modules[i];
		refs = pa_module_refs(loan.module);
		in_flight = pa_calls_in_window;
		memcpy(name, loan.module->name, sizeof(name));
		pa_unlock();

		row = add_row(capture, PA_WHAT_MODULE, loan.born_ns,
			      &loan.actor);
		row->name = pa_text(capture->pool, name);
		row->refs = refs;
		row->stray_refs = loan.stray;
		row->event_refs = loan.per_event;
		row->failed_refs = loan.failed;
		row->unowned = loan.unowned;
		row->starved = loan.turns.starved;
		row->starved_ns = loan.turns.starved_ns & S64_MAX;
		if (loan.suspect_type)
			row->last_pmu =
				pa_pmu_of_type(capture, loan.suspect_type);
		row->foreign_refs = loan.foreign;
		if (loan.known && !in_flight)
			row->foreign_refs += refs - loan.expected;
		row->churn = pa_churn_of(loan.module) + in_flight;
	}
}

/* A reaped task, and with it its cgroups, is let go by an RCU callback. */
static void await_callbacks(struct pa_capture *capture)
{
	if (!capture->callbacks_ran)
		rcu_barrier();
	capture->callbacks_ran = true;
}

static bool task_exists(const struct pa_entry *entry)
{
	const struct task_struct *task = entry->address;

	return pa_peek(task->start_time) == entry->task.start_time &&
	       pa_peek_int(&task->usage) > 0;
}

static void add_task(struct pa_capture *capture, const struct pa_entry *entry)
{
	const struct task_struct *task = entry->address;
	bool reaped = pa_peek(task->exit_state) == EXIT_DEAD &&
		      !pa_peek_int(&task->rcu_users);
	struct pa_borrowed_record *row;
	char name[TASK_COMM_LEN];
	int refs;

	if (reaped && task_exists(entry))
		await_callbacks(capture);
	refs = pa_peek_int(&task->usage);
	pa_peek_string(name, sizeof(name), task->comm);
	if (!task_exists(entry)) {
		pa_drop_entry(entry);
		return;
	}
	row = add_row(capture, PA_WHAT_TASK, entry->born_ns, &entry->actor);
	row->name = pa_text(capture->pool, name);
	row->id = pa_peek(task->pid);
	row->refs = refs;
	row->stray_refs = entry->task.stray;
	row->sure_refs = pa_task_used_io_uring(task) ? 0 : entry->task.sure;
	row->released = reaped;
}

static void add_cgroup(struct pa_capture *capture, const struct pa_entry *entry)
{
	struct pa_borrowed_record *row;
	struct pa_css_view view;

	/* Until it is removed, its count is spread over the CPUs. */
	pa_read_css(entry->address, &view);
	if (view.serial == entry->id) {
		if (view.online)
			return;
		await_callbacks(capture);
		pa_read_css(entry->address, &view);
	}
	if (view.refs <= 0 || view.serial != entry->id) {
		pa_drop_entry(entry);
		return;
	}
	row = add_row(capture, PA_WHAT_CGROUP, entry->born_ns, &entry->actor);
	row->name = pa_cgroup_path(capture, view.cgroup);
	row->id = entry->id;
	row->refs = view.refs;
	row->released = view.deserted;
	row->churn = pa_churn_of(entry->address);
}

void pa_capture_borrowed(struct pa_capture *capture)
{
	struct pa_entry entry;

	add_modules(capture);
	pa_ledger_rewind(PA_TASK);
	while (pa_next_entry(capture, &entry))
		add_task(capture, &entry);
	pa_ledger_rewind(PA_CGROUP);
	while (pa_next_entry(capture, &entry))
		add_cgroup(capture, &entry);
}
