// SPDX-License-Identifier: GPL-2.0-only
/* Copies what a finished trace still lists. */
#include <linux/bpf.h>

#include "capture/leftover.h"
#include "compat/cgroup.h"
#include "compat/sample.h"
#include "trace/trace.h"

/* The ledger's stacks have ids of 16 bits. */
#define FIRST_STACK (U16_MAX + 1)

/* Whether something that is alive and well owns it. */
static bool is_owned(const struct pa_holding *holding)
{
	const struct cgroup_subsys_state *css = holding->call->css;
	struct page *page = (struct page *)holding->address;
	struct pa_css_view cgroup = {};

	if (!IS_ERR_OR_NULL(css))
		pa_read_css(css, &cgroup);
	if (cgroup.online)
		return true;
	if (holding->taken == PA_TAKEN_PAGE)
		return PageSlab(page) || PageTable(page);
	return holding->taken == PA_TAKEN_TASK &&
	       pa_task_used_io_uring((const struct task_struct *)
					     holding->address);
}

static bool copy_holding(u32 index, struct pa_holding *copy,
			 struct pa_call *call)
{
	const struct pa_holding *holding;
	bool wanted;

	pa_lock();
	holding = pa_holding_at(index);
	wanted = holding && !holding->call->task &&
		 holding->call->round < pa_table.round && !is_owned(holding);
	if (wanted) {
		*copy = *holding;
		*call = *holding->call;
	}
	pa_unlock();
	return wanted;
}

/* A task keeps its context after its last event. Other rules judge that one. */
static bool is_context(const struct pa_holding *holding)
{
	return pa_ledger_has(PA_CONTEXT, holding->address);
}

struct pmu_search {
	int type;
	const char *name;
	const struct module *module;
};

static void match_pmu(const struct pmu *pmu, void *data)
{
	struct pmu_search *search = data;

	if (pa_peek(pmu->type) == search->type) {
		search->name = pa_peek(pmu->name);
		search->module = pa_peek(pmu->module);
	}
}

static void describe_pmu(struct pa_pool *pool, struct pa_leftover_record *row,
			 int type)
{
	struct pmu_search pmu = { type };

	if (type >= 0)
		pa_visit_pmus(match_pmu, &pmu);
	if (pmu.name)
		row->pmu = pa_text_at(pool, pmu.name);
	if (pmu.module)
		row->module = pa_text_at(pool, pmu.module->name);
}

static void describe_call(struct pa_leftover_record *row,
			  const struct pa_call *call)
{
	row->round = call->round;
	row->hook = call->hook;
	row->error = call->error;
	row->syscall = call->syscall < 0 ? PA_NONE : call->syscall;
	row->argument = call->argument ?: PA_NONE;
	row->event = call->event ?: PA_NONE;
	row->target_pid = call->target ?: PA_NONE;
	if (call->actor.pid) {
		row->pid = call->actor.pid;
		memcpy(row->comm, call->actor.comm, sizeof(row->comm));
	}
}

static const char *dentry_name(const struct dentry *dentry)
{
	return (const char *)pa_peek(dentry->d_name.name);
}

struct borrowers {
	const struct mm_struct *mm;
	atomic_t cpus;
};

static void count_borrower(void *data)
{
	struct borrowers *borrowers = data;

	if (current->active_mm == borrowers->mm)
		atomic_inc(&borrowers->cpus);
}

/* An idle CPU keeps the mm_struct of the last process that it ran. */
static int lazy_refs(const struct mm_struct *mm)
{
	struct borrowers borrowers = { mm };

	on_each_cpu(count_borrower, &borrowers, true);
	return atomic_read(&borrowers.cpus);
}

static void describe_object(struct pa_pool *pool,
			    struct pa_leftover_record *row,
			    const struct pa_holding *holding)
{
	const struct task_struct *task = holding->address;
	const struct user_struct *user = holding->address;
	const struct bpf_prog_aux *program = holding->address;
	const struct module *module = holding->address;
	const struct mm_struct *mm = holding->address;
	const struct file *file = holding->address;
	const char *name = NULL;

	row->object = pa_opaque_id(holding->address);
	row->refs = pa_refs_of(holding);
	row->refs_then = holding->refs_then;
	switch (holding->taken) {
	case PA_TAKEN_TASK:
		row->tid = pa_peek(task->pid);
		row->reaped = pa_peek(task->exit_state) == EXIT_DEAD;
		name = task->comm;
		break;
	case PA_TAKEN_MM_STRUCT:
		row->reaped = !pa_peek_int(&mm->mm_users);
		if (row->reaped)
			row->refs -= lazy_refs(mm);
		break;
	case PA_TAKEN_CALLCHAIN:
		row->name = pa_symbol_name(PA_SYMBOL_CALLCHAIN_EVENTS);
		break;
	case PA_TAKEN_USER:
		row->name = pa_textf(pool, "%u", pa_peek(user->uid.val));
		break;
	case PA_TAKEN_MODULE:
		name = row->refs ? module->name : NULL;
		break;
	case PA_TAKEN_PROGRAM:
		name = program->name;
		break;
	case PA_TAKEN_FILE:
		name = dentry_name(pa_peek(file->f_path.dentry));
		break;
	case PA_TAKEN_PATH:
		name = dentry_name(holding->address);
		break;
	}
	if (name && pa_peek(*name))
		row->name = pa_text_at(pool, name);
}

static s64 stack_of(struct pa_pool *pool, u16 site)
{
	const char *frames = site ? pa_site_frames(site) : "";
	struct pa_stack_record *row;
	char *text;

	if (!*frames)
		return PA_NONE;
	if (!pa_recall(pool, PA_MEMO_LEFTOVER, frames)) {
		text = kstrdup(frames, GFP_KERNEL);
		row = pa_row_add(pool, PA_RECORD_STACK);
		row->id = FIRST_STACK + site;
		row->space = PA_SPACE_KERNEL;
		row->frames = pa_text(pool, text ?: "");
		pa_note(pool, PA_MEMO_LEFTOVER, frames, row);
		kfree(text);
	}
	return FIRST_STACK + site;
}

/* What was read of an object that has been freed meanwhile is somebody else's. */
static void check_object(struct pa_leftover_record *row, u32 index,
			 const struct pa_holding *copy)
{
	const struct pa_holding *holding;

	pa_lock();
	holding = pa_holding_at(index);
	if (!holding || holding->address != copy->address) {
		row->name = NULL;
		row->tid = PA_NONE;
		row->refs = 0;
	}
	pa_unlock();
}

/* The memory that one call took at one place shares a record. */
static void add_holding(struct pa_pool *pool, u32 index,
			const struct pa_holding *holding,
			const struct pa_call *call)
{
	const void *key =
		(void *)((unsigned long)holding->call << 16 | holding->site);
	bool is_reference = pa_is_reference(holding);
	struct pa_leftover_record *row =
		is_reference ? NULL : pa_recall(pool, PA_MEMO_LEFTOVER, key);

	if (!row) {
		row = pa_row_add(pool, PA_RECORD_LEFTOVER);
		row->taken = holding->taken;
		row->count = 0;
		row->bytes = 0;
		row->stack = stack_of(pool, holding->site);
		row->call = pa_opaque_id(holding->call);
		describe_call(row, call);
		describe_pmu(pool, row, holding->type);
		if (is_reference) {
			describe_object(pool, row, holding);
			check_object(row, index, holding);
		} else {
			pa_note(pool, PA_MEMO_LEFTOVER, key, row);
		}
	}
	row->count++;
	row->bytes += is_reference ? 0 : holding->bytes;
}

/* Call it after the walks, which tell the ledger of the living contexts. */
void pa_capture_leftovers(struct pa_capture *capture)
{
	struct pa_pool *pool = capture->pool;
	struct pa_trace_record trace, *row;
	struct pa_holding holding;
	struct pa_call call;
	u32 i;

	if (!pa_trace_lock(&trace))
		return;
	row = pa_row_add(pool, PA_RECORD_TRACE);
	*row = trace;
	if (trace.unhooked)
		row->unhooked = pa_text(pool, trace.unhooked);
	for (i = 0; i < trace.used && pa_breathe(pool); i++)
		if (copy_holding(i, &holding, &call) && !is_context(&holding))
			add_holding(pool, i, &holding, &call);
	pa_trace_unlock();
}
