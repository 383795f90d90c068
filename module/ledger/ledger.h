/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger: every perf object that the module knows, hashed by address. Hooks
 * and walks add entries, and a capture copies them. An entry holds no
 * reference, so its object may be gone and is read only with pa_peek().
 *
 * Locking: pa_ledger_lock protects the table, the entries, the reserve and,
 * unless a comment says otherwise, all other data in ledger/. Hooks take it
 * under any of perf's locks and in softirqs, so it is raw, taken with
 * interrupts off, and no other lock nests inside it.
 *
 * Lifetime: entries have no reference count. A pointer to one is valid only
 * until the lock is dropped; to come back later, look up its address and id.
 */
#ifndef PERFAUDIT_LEDGER_H
#define PERFAUDIT_LEDGER_H

#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/user_namespace.h>

#include "compat/peek.h"

enum pa_kind {
	PA_EVENT,
	PA_CONTEXT,
	PA_BUFFER, /* with its data area */
	PA_AUX, /* an AUX area, under its buffer's address */
	PA_USER,
	PA_TASK,
	PA_CGROUP,
	PA_KINDS
};

enum pa_origin {
	PA_OPENED,
	PA_INHERITED,
	PA_KERNEL_COUNTER
};

struct pa_actor {
	char comm[TASK_COMM_LEN];
	pid_t pid; /* 0 if unknown */
	pid_t tid;
	uid_t uid;
};

struct pa_event_memory {
	const struct perf_event *leader; /* that a root was opened with */
	int members; /* known events that were opened with it as their leader */
	u32 counts; /* the global counts that it is in, one bit each */
	u32 mark; /* of the last walk that passed */
	int syscall; /* that its creator was in */
	u16 stack;
	u8 origin;
	bool is_helper; /* see helpers.h; only then are the next two set */
	int maker_type; /* of its PMU */
	u64 maker; /* its id; 0 if its creation failed */
};

struct pa_context_memory {
	u64 generation; /* at the start of the capture */
	int cpu; /* or -1 */
};

enum pa_area_state {
	PA_AREA_PAYING, /* allocated by a call that has not returned */
	PA_AREA_PAID,
	PA_AREA_UNPRICED, /* mapped, but the charge was not seen */
	PA_AREA_ENDED,
};

struct pa_area_memory {
	const struct user_struct *user;
	const struct mm_struct *mm; /* NULL if the payment was not seen */
	u32 pages; /* with the control page; 0 if unknown */
	u32 pinned; /* the mm's share */
	int mappings; /* by the hooks; negative if they missed the start */
	u16 unmapping; /* calls in flight; they keep the entry */
	u16 unmaps; /* calls begun */
};

struct pa_user_memory {
	long expected; /* the counter, once the running operations end */
	long shift; /* the sum of its differences from that */
	u64 window; /* the first sequence number that they can get */
	u32 running; /* operations */
	u32 gap_seq; /* pa_gap_seq() when the window opened */
};

struct pa_task_memory {
	u64 start_time; /* tells the task from a later one at its address */
	long stray; /* references gained during perf's calls */
	long sure; /* those of them that nobody else had time to take */
};

/**
 * struct pa_entry - one known object
 * @chain: next in its hash bucket
 * @order: among its kind, oldest first
 * @address: the object; NULL once it is known to have been freed
 * @id: the kernel's for events and cgroups, else ours
 * @born_ns: 0 if the birth was not seen
 * @actor: who made or paid for it; a context's last known task
 * @kind: an enum pa_kind, which selects the union's member
 * @state: an area's enum pa_area_state
 * @reached: the running capture has met something that points to it
 */
struct pa_entry {
	struct pa_entry *chain;
	struct list_head order;
	const void *address;
	u64 id;
	u64 born_ns;
	struct pa_actor actor;
	u8 kind;
	u8 state;
	bool reached;
	union {
		struct pa_event_memory event;
		struct pa_context_memory context;
		struct pa_area_memory area;
		struct pa_user_memory user;
		struct pa_task_memory task;
	};
};

extern unsigned int pa_max_objects;

void pa_lock(void);
void pa_unlock(void);
bool pa_lock_is_ours(void);

int pa_ledger_start(void);
void pa_ledger_stop(void);
void pa_ledger_refill(void);
void pa_ledger_top_up(void);
unsigned int pa_ledger_reserve(void);
unsigned int pa_ledger_size(void);
s64 pa_opaque_id(const void *address);
void pa_actor_of(struct pa_actor *actor, const struct task_struct *task);
void pa_actor_is_current(struct pa_actor *actor);
u64 pa_coarse_ns(void);

/* The caller of these holds pa_ledger_lock. */
struct pa_entry *pa_ledger_find(enum pa_kind kind, const void *address);
struct pa_entry *pa_ledger_find_id(enum pa_kind kind, const void *address,
				   u64 id);
struct pa_entry *pa_ledger_add(enum pa_kind kind, const void *address);
void pa_ledger_retire(struct pa_entry *entry);
void pa_ledger_remove(struct pa_entry *entry);
void pa_born_now(struct pa_entry *entry);
struct list_head *pa_ledger_list(enum pa_kind kind);

/* A cursor that survives dropping the lock. Only the running capture uses it. */
void pa_ledger_rewind(enum pa_kind kind);
struct pa_entry *pa_ledger_next(void);

/* The limits on locking memory; the caller pins @task or is it. */
static inline s64 pa_memlock_pages(const struct task_struct *task)
{
	unsigned long limit = task_rlimit(task, RLIMIT_MEMLOCK);

	return limit == RLIM_INFINITY ? PA_NONE : limit >> PAGE_SHIFT;
}

static inline bool pa_has_ipc_lock(const struct cred *cred)
{
	return cred->user_ns == &init_user_ns &&
	       cap_raised(cred->cap_effective, CAP_IPC_LOCK);
}

#endif
