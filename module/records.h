/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of a snapshot. Members are named for their keys, which
 * docs/format.md explains. Each starts on a word, and a word that holds
 * PA_NONE marks its member as absent, whatever its type. A record with no
 * member present has been withdrawn.
 */
#ifndef PERFAUDIT_RECORDS_H
#define PERFAUDIT_RECORDS_H

#include <linux/sched.h>
#include <linux/string.h>

#include "peek.h"

enum pa_record {
	PA_RECORD_HEADER,
	PA_RECORD_FEATURE,
	PA_RECORD_LOSS,
	PA_RECORD_COUNTER,
	PA_RECORD_SLOTS,
	PA_RECORD_BORROWED,
	PA_RECORD_CALIBRATION,
	PA_RECORD_USER,
	PA_RECORD_TASK,
	PA_RECORD_CONTEXT,
	PA_RECORD_PMU_CONTEXT,
	PA_RECORD_BUFFER,
	PA_RECORD_EVENT,
	PA_RECORD_HOLDER,
	PA_RECORD_BPF_REFERENCE,
	PA_RECORD_STACK,
	PA_RECORD_OPERATION,
	PA_RECORDS
};

static inline void pa_record_clear(void *record, size_t size)
{
	memset64(record, PA_NONE, size / sizeof(u64));
}

struct pa_header_record {
	s64 format;
	const char *version, *boot_id, *load_id, *kernel, *arch;
	s64 page_size, time_ns, loaded_ns, unix_time, cpus;
	s64 mlock_kb, paranoid, allowance;
	const char *user_counter;
	s64 event_bytes, context_bytes, task_bytes, breakpoint_slots;
	s64 complete, census;
	s64 journal_seq, refusals, unbalanced;
	s64 objects, max_objects;
	s64 repaired, unseen_events, cpu_pmu_refs;
};

struct pa_feature_record {
	const char *name;
	s64 available;
	const char *needs;
};

struct pa_loss_record {
	const char *name;
	s64 count, pending;
};

struct pa_counter_record {
	const char *name;
	s64 value, events, in_flight;
};

struct pa_slots_record {
	s64 cpu, cpu_pinned, task_pinned, churn;
};

struct pa_borrowed_record {
	const char *what, *name;
	s64 id, refs, stray_refs, foreign_refs, released, pid;
	char comm[TASK_COMM_LEN];
	s64 age_ms, churn, event_refs, sure_refs;
};

struct pa_calibration_record {
	const char *name, *by;
	s64 objects, offset, growth;
};

struct pa_user_record {
	s64 uid;
	const char *counter;
	s64 charged, locked_vm, perf_mlock, allowance;
	s64 in_buffers, unpriced, shift, churn;
	const struct user_struct *source; /* not published */
};

struct pa_task_record {
	s64 pid, tid;
	char comm[TASK_COMM_LEN];
	s64 uid, ppid, ns_pid, start_ns;
	const char *cgroup;
	s64 watching, opened, held, context, context_refs;
	s64 mm, locked_vm, pinned_vm, memlock, ipc_lock;
	s64 tracer, maps_unread, churn;
	const struct mm_struct *source; /* not published */
};

struct pa_context_record {
	s64 id, cpu;
	const char *pmu;
	s64 pid, tid;
	char comm[TASK_COMM_LEN];
	const char *task_state;
	s64 parent, refcount, nr_events, pins, locked, churn;
};

struct pa_pmu_context_record {
	s64 context, type;
	const char *pmu;
	s64 refcount, embedded, nr_events;
};

struct pa_payer {
	s64 uid, user_pages, pinned_pages, pid;
	char comm[TASK_COMM_LEN];
	s64 mm;
};

struct pa_buffer_record {
	s64 id, data_pages, aux_pages, refcount, aux_refcount, aux_active;
	s64 mmap_count, aux_mmap_count, mapped, aux_mapped;
	s64 mmap_locked, aux_mmap_locked;
	struct pa_payer data, aux;
	s64 age_ms, churn;
};

struct pa_event_record {
	s64 id;
	const char *kind, *pmu, *config, *state, *origin;
	s64 opening, cpu, target_pid, target_tid;
	char target_comm[TASK_COMM_LEN];
	const char *target_state, *cgroup;
	s64 cgroup_id, cgroup_removed, creator_pid, creator_tid;
	char creator_comm[TASK_COMM_LEN];
	s64 creator_uid, age_ms, stack, owner_tid;
	s64 parent, leader, aux_event, context, pmu_context, buffer, detached;
	s64 refcount, pending_work, mmap_count, locked, churn;
	const char *flags;
	s64 count, enabled_ns, running_ns;
	const char *handler, *module, *probe, *probe_device;
	s64 probe_inode, probe_deleted, program;
	const char *program_name;
	s64 slots;
};

struct pa_holder_record {
	s64 event, dangling;
	const char *via;
	s64 file_refs, pid, tid, fd, cloexec;
	const char *area;
	s64 pages, bpf_id, slot;
	const char *bpf_name;
	s64 preserved;
};

struct pa_bpf_reference_record {
	const char *via;
	s64 bpf_id, pid, fd, cloexec;
	const char *pin;
};

struct pa_stack_record {
	s64 id;
	const char *space, *frames;
};

struct pa_operation_record {
	s64 seq, time_ns, age_ms;
	const char *op;
	s64 pid, tid;
	char comm[TASK_COMM_LEN];
	s64 event, buffer;
	const char *area;
	s64 pages, uid, mm;
	s64 user_before, user_after, user_due, user_shift, window, candidates;
	s64 pinned_before, pinned_after, pinned_due, pinned_shift, threads;
	struct pa_payer paid;
	s64 aux_left;
	const char *error, *reason;
	s64 allowance, memlock, ipc_lock, paranoid, payer_pid;
	char payer_comm[TASK_COMM_LEN];
	s64 payer_pages;
};

#endif
