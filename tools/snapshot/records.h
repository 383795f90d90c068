/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_RECORDS_H
#define PERFAUDIT_SNAPSHOT_RECORDS_H

/*
 * The records of docs/format.md, with members named after their keys.
 *
 * A key that is left out reads as ABSENT in a number, NULL in text, false in a
 * flag and ..._UNKNOWN in an enum. Numbers that the format leaves out when
 * they are 0, such as churn, read as 0. Text is decoded and so untrusted: pass
 * it through printable(). Equal text within a snapshot has equal addresses.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "output/absent.h"

enum event_state {
	STATE_UNKNOWN,
	STATE_ACTIVE,
	STATE_INACTIVE,
	STATE_OFF,
	STATE_ERROR,
	STATE_EXIT,
	STATE_REVOKED,
	STATE_DEAD,
	STATE_UNINSTALLED,
	STATE_VANISHED,
};

enum origin {
	ORIGIN_UNKNOWN,
	ORIGIN_OPEN,
	ORIGIN_INHERIT,
	ORIGIN_KERNEL
};

enum task_state {
	TASK_UNKNOWN,
	TASK_LIVE,
	TASK_EXITING,
	TASK_ZOMBIE,
	TASK_REAPED,
	TASK_GONE,
};

enum via {
	VIA_UNKNOWN,
	VIA_FD,
	VIA_MAPPING,
	VIA_BPF_LINK,
	VIA_BPF_MAP
};
enum area {
	AREA_UNKNOWN,
	AREA_DATA,
	AREA_AUX
};
enum op {
	OP_UNKNOWN,
	OP_MAP,
	OP_UNMAP,
	OP_REFUSED
};
enum what {
	WHAT_UNKNOWN,
	WHAT_MODULE,
	WHAT_TASK,
	WHAT_CGROUP
};

/* The format's words for those values; the first is "unknown". */
extern const char *const event_state_names[];
extern const char *const origin_names[];
extern const char *const task_state_names[];
extern const char *const via_names[];
extern const char *const area_names[];
extern const char *const op_names[];
extern const char *const what_names[];

struct header {
	const char *version, *boot_id, *load_id, *kernel, *arch, *user_counter;
	int64_t format, page_size, time_ns, loaded_ns, unix_time, cpus;
	int64_t mlock_kb, paranoid, allowance;
	int64_t event_bytes, context_bytes, task_bytes, breakpoint_slots;
	int64_t journal_seq, refusals, unbalanced, objects, max_objects;
	int64_t unseen_events, cpu_pmu_refs;
	bool complete, census, repaired;
};

struct feature {
	const char *name, *needs;
	bool available;
};

struct loss {
	const char *name;
	int64_t count;
	bool pending;
};

struct holder {
	int64_t event, file_refs, pages, bpf_id;
	const char *bpf_name;
	int pid, tid, fd, slot;
	enum via via;
	enum area area;
	bool dangling, cloexec, preserved;
};

struct event {
	int64_t id, parent, leader, aux_event, context, buffer, stack;
	int64_t refcount, cgroup_id, creator_uid, age_ms;
	int64_t count, enabled_ns, running_ns, probe_inode, program;
	const char *kind, *pmu, *config, *flags, *target_comm, *creator_comm;
	const char *cgroup, *handler, *module, *probe, *probe_device;
	const char *program_name;
	int cpu, target_pid, target_tid, creator_pid, creator_tid, owner_tid;
	int pmu_context, mmap_count, churn, slots;
	enum event_state state;
	enum origin origin;
	enum task_state target_state;
	bool opening, cgroup_removed, detached, pending_work, locked;
	bool probe_deleted;

	/* Derived from other records. */
	const struct holder *holders;
	unsigned int nr_holders, nr_children;
};

struct stack {
	int64_t id;
	const char *space, *frames;
};

struct bpf_reference {
	int64_t bpf_id;
	const char *pin;
	int pid, fd;
	enum via via;
	bool cloexec;
};

struct context {
	int64_t id, parent, refcount, nr_events, pins, churn;
	const char *pmu, *comm;
	int cpu, pid, tid;
	enum task_state task_state;
	bool locked;
};

struct pmu_context {
	int64_t context, refcount, nr_events;
	const char *pmu;
	int type;
	bool embedded;
};

struct buffer {
	int64_t id, data_pages, aux_pages, refcount, aux_refcount;
	int64_t mmap_count, aux_mmap_count, mapped, aux_mapped;
	int64_t mmap_locked, aux_mmap_locked, age_ms, churn;
	int64_t uid, user_pages, pinned_pages, mm;
	int64_t aux_uid, aux_user_pages, aux_pinned_pages, aux_mm;
	const char *comm, *aux_comm;
	int pid, aux_pid;
	bool aux_active;
};

struct task {
	int64_t uid, start_ns, watching, opened, held, context, context_refs;
	int64_t mm, locked_vm, pinned_vm, memlock, churn;
	const char *comm, *cgroup;
	int pid, tid, ppid, ns_pid, tracer;
	bool ipc_lock, maps_unread;
};

struct user {
	int64_t uid, charged, locked_vm, perf_mlock, allowance, in_buffers;
	int64_t shift, churn;
	const char *counter;
	bool unpriced;
};

struct operation {
	int64_t seq, time_ns, age_ms, event, buffer, pages, uid, mm;
	int64_t user_before, user_after, user_due, user_shift;
	int64_t pinned_before, pinned_after, pinned_due, pinned_shift;
	int64_t window, candidates, aux_left;
	int64_t paid_uid, paid_user, paid_mm, paid_pinned;
	int64_t allowance, memlock, paranoid, payer_pages;
	const char *comm, *paid_comm, *error, *reason, *payer_comm;
	int pid, tid, paid_pid, payer_pid;
	enum op op;
	enum area area;
	bool threads, ipc_lock;
};

struct counter {
	const char *name;
	int64_t value, events, in_flight;
};

struct slots {
	int64_t cpu_pinned, task_pinned, churn;
	int cpu;
};

struct borrowed {
	int64_t id, refs, stray_refs, foreign_refs, age_ms, churn;
	int64_t event_refs, sure_refs;
	const char *name, *comm;
	int pid;
	enum what what;
	bool released;
};

struct calibration {
	const char *name, *by;
	int64_t objects, offset, growth;
};

struct confirmation {
	const char *lost;
	int passes, findings;
};

struct suspect {
	int64_t id, part, expected, observed;
	const char *class, *object, *ruling;
};

#endif
