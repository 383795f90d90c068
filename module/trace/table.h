/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What calls into perf have taken, and not given back. The table exists from
 * pa_table_create() to pa_table_destroy(), and no probe runs outside that time.
 *
 * Locking: the common lock protects the table. A running call belongs to its
 * task, which writes to it without the lock; others read it once it has ended.
 */
#ifndef PERFAUDIT_TRACE_TABLE_H
#define PERFAUDIT_TRACE_TABLE_H

#include "ledger/ledger.h"
#include "records.h"

struct cgroup_subsys_state;

/**
 * struct pa_call - the outermost call into perf of a task or an interrupt
 * @next: in its bucket while it runs, or among the unused
 * @task: that it runs on; NULL once it has ended
 * @hook: where it entered perf
 * @stack_pointer: at that point
 * @css: the cgroup that it made, or NULL
 * @event: id of the event that it used or made last, or 0
 * @actor: the caller; all zero in an interrupt
 * @users: its holdings, and 1 while it runs
 * @round: in which it began
 * @argument: an ioctl's command, or 0
 * @syscall: that it runs in, or -1
 * @error: the errno that it returned, or 0
 * @type: of the event's PMU, or -1
 * @target: the event's process, or 0
 * @descriptor: that it reserved, or -1
 * @level: from pa_interrupt_level()
 * @muted: it is in a look-up, whose inner gets and puts are not perf's
 */
struct pa_call {
	struct pa_call *next;
	const struct task_struct *task;
	const char *hook;
	unsigned long stack_pointer;
	const struct cgroup_subsys_state *css;
	u64 event;
	struct pa_actor actor;
	u32 users;
	u32 round;
	u32 argument;
	int syscall;
	int error;
	int type;
	pid_t target;
	int descriptor;
	u8 level;
	bool muted;
};

/**
 * struct pa_holding - one allocation or reference
 * @next: the next address in the bucket, if it is the newest with its own
 * @older: the previous holding with this address
 * @address: of the memory, its struct page, or the counted object
 * @call: that took it; NULL while it is unused
 * @bytes: of memory
 * @refs_then: of an object, at the end of the call's round
 * @type: the call's, at that time
 * @site: from pa_site(), or 0
 * @taken: an enum pa_word_taken
 * @by_itself: a module's own code took or put it, and not the core
 */
struct pa_holding {
	struct pa_holding *next;
	struct pa_holding *older;
	const void *address;
	struct pa_call *call;
	union {
		u32 bytes;
		int refs_then;
	};
	int type;
	u16 site;
	u8 taken;
	bool by_itself;
};

/* Only the trace's owner writes @round and @finished. */
struct pa_table_state {
	u32 round;
	bool finished;
	const char *lost;
	u32 limit, used;
};

extern struct pa_table_state pa_table;

int pa_table_create(void);
void pa_table_destroy(void);
void pa_table_lose(const char *reason);

/* These take the lock. The first two may return NULL. */
struct pa_call *pa_call_running(void);
struct pa_call *pa_call_begin(const char *hook, unsigned long stack_pointer);
void pa_call_end(struct pa_call *call);

void pa_take(const struct pa_holding *like);
void pa_take_once(const struct pa_holding *like);
void pa_give_back(const struct pa_holding *like);
void pa_forget_address(const void *address);

/* Under the lock, for an @index below pa_table.used. NULL if it is unused. */
struct pa_holding *pa_holding_at(u32 index);

static inline bool pa_is_reference(const struct pa_holding *holding)
{
	return holding->taken >= PA_TAKEN_MODULE;
}

#endif
