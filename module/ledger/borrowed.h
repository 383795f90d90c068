/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * References that perf takes on modules, tasks and cgroups. Anybody may hold
 * those, so a high count means nothing: what matters is how it moved during
 * perf's own calls.
 */
#ifndef PERFAUDIT_LEDGER_BORROWED_H
#define PERFAUDIT_LEDGER_BORROWED_H

#include "compat/kernel.h"
#include "ledger/hooks.h"
#include "ledger/ledger.h"
#include "ledger/turns.h"

#define PA_MAX_MODULES 64

/**
 * struct pa_module_loan - a module that has a PMU
 * @module: valid while the loan is listed
 * @expected: its count if perf behaves and nobody else comes; 0 at first
 * @stray: gained in windows in which perf used the module
 * @failed: the part of @stray from windows in which a creation failed
 * @foreign: gained at other times
 * @per_event: the most that one event's birth has added to @stray
 * @births: of its events, in the open window
 * @deaths: likewise
 * @last_type: the PMU of its latest birth or death
 * @suspect_type: @last_type when events last starved or @stray moved; or 0
 * @known: @expected has been set
 * @involved: perf used the module in the open window
 * @saw_failure: a creation failed in the open window
 * @unowned: it has a PMU that does not name it, whose events do not pin it
 * @born_ns: when the first stray reference was gained, or the first of @failed
 * @actor: and by whom
 * @turns: of its PMUs' events
 */
struct pa_module_loan {
	struct module *module;
	long expected;
	long stray;
	long failed;
	long foreign;
	long per_event;
	long births;
	long deaths;
	int last_type;
	int suspect_type;
	bool known;
	bool involved;
	bool saw_failure;
	bool unowned;
	u64 born_ns;
	struct pa_actor actor;
	struct pa_turns turns;
};

/* A task's count at the start of a call, less the references it will drop. */
struct pa_task_loan {
	const struct task_struct *task;
	u64 start_time;
	unsigned long switches;
	int expected;
};

extern struct pa_hook pa_open_hooks[];

int pa_borrowed_start(void);
void pa_borrowed_stop(void);
void pa_modules_find(void);

/* The caller of the rest holds pa_ledger_lock. */
extern struct pa_module_loan pa_modules[PA_MAX_MODULES];
extern unsigned int pa_nr_modules;

void pa_modules_window_opens(void);
void pa_modules_window_closes(void);
void pa_modules_saw_failure(void);
void pa_borrowed_forget(void);
const struct pa_turns *pa_turns_of(const struct module *module);

void pa_borrowed_by(const struct perf_event *event, enum pa_origin origin);
void pa_returning_from(const struct perf_event *event,
		       struct pa_task_loan *loan);
void pa_returned(const struct pa_task_loan *loan);
struct pa_entry *pa_cgroup_adopt(const struct cgroup_subsys_state *css);

#endif
