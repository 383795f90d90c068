// SPDX-License-Identifier: GPL-2.0-only
/* One table per kind of record. Records are sorted by its fields in turn. */
#include "snapshot/fields.h"

/* clang-format off */
const char *const event_state_names[] = {
	"unknown", "active", "inactive", "off", "error", "exit", "revoked",
	"dead", "uninstalled", "vanished", NULL
};

const char *const origin_names[] = {
	"unknown", "open", "inherit", "kernel", NULL
};

const char *const task_state_names[] = {
	"unknown", "live", "exiting", "zombie", "reaped", "gone", NULL
};

const char *const via_names[] = {
	"unknown", "fd", "mapping", "bpf_link", "bpf_map", NULL
};

const char *const area_names[] = { "unknown", "data", "aux", NULL };
const char *const op_names[] = { "unknown", "map", "unmap", "refused", NULL };
const char *const what_names[] = {
	"unknown", "module", "task", "cgroup", NULL
};

#define TYPE_OF(key)							\
	_Generic(((RECORD *)0)->key, int : FIELD_INT, int64_t : FIELD_INT64, \
		 bool : FIELD_FLAG, const char * : FIELD_TEXT)

#define FIELD(key) { #key, NULL, offsetof(RECORD, key), TYPE_OF(key), false }
#define COUNT(key) { #key, NULL, offsetof(RECORD, key), TYPE_OF(key), true }
#define NEEDED(key, when) \
	{ #key, NULL, offsetof(RECORD, key), TYPE_OF(key), false, when }
#define WORD(key, words, when) \
	{ #key, words, offsetof(RECORD, key), FIELD_WORD, false, when }

#define RECORD struct header
static const struct field header_fields[] = {
	NEEDED(format, ALWAYS),
	NEEDED(version, ALWAYS),
	FIELD(boot_id),
	NEEDED(load_id, ALWAYS),
	NEEDED(kernel, ALWAYS),
	NEEDED(arch, ALWAYS),
	NEEDED(page_size, ALWAYS),
	NEEDED(time_ns, ALWAYS),
	NEEDED(loaded_ns, ALWAYS),
	NEEDED(unix_time, ALWAYS),
	NEEDED(cpus, ALWAYS),
	FIELD(mlock_kb),
	FIELD(paranoid),
	FIELD(allowance),
	NEEDED(user_counter, ALWAYS),
	NEEDED(event_bytes, ALWAYS),
	NEEDED(context_bytes, ALWAYS),
	NEEDED(task_bytes, ALWAYS),
	FIELD(breakpoint_slots),
	NEEDED(complete, ALWAYS),
	NEEDED(census, ALWAYS),
	NEEDED(journal_seq, ALWAYS),
	NEEDED(refusals, ALWAYS),
	NEEDED(unbalanced, ALWAYS),
	NEEDED(objects, ALWAYS),
	NEEDED(max_objects, ALWAYS),
	FIELD(repaired),
	FIELD(unseen_events),
	FIELD(cpu_pmu_refs),
};

#undef RECORD
#define RECORD struct feature
static const struct field feature_fields[] = {
	NEEDED(name, ALWAYS),
	NEEDED(available, ALWAYS),
	NEEDED(needs, ALWAYS),
};

#undef RECORD
#define RECORD struct loss
static const struct field loss_fields[] = {
	NEEDED(name, ALWAYS),
	NEEDED(count, ALWAYS),
	NEEDED(pending, ALWAYS),
};

#undef RECORD
#define RECORD struct event
static const struct field event_fields[] = {
	NEEDED(id, ALWAYS),
	NEEDED(kind, IF_INSTALLED),
	FIELD(pmu),
	NEEDED(config, IF_INSTALLED),
	WORD(state, event_state_names, ALWAYS),
	FIELD(opening),
	WORD(origin, origin_names, ALWAYS),
	FIELD(cpu),
	FIELD(target_pid),
	FIELD(target_tid),
	FIELD(target_comm),
	WORD(target_state, task_state_names, OPTIONAL),
	FIELD(cgroup),
	FIELD(cgroup_id),
	FIELD(cgroup_removed),
	FIELD(creator_pid),
	FIELD(creator_tid),
	FIELD(creator_comm),
	FIELD(creator_uid),
	FIELD(age_ms),
	FIELD(stack),
	FIELD(owner_tid),
	FIELD(parent),
	FIELD(leader),
	FIELD(aux_event),
	FIELD(context),
	FIELD(pmu_context),
	FIELD(buffer),
	FIELD(detached),
	NEEDED(refcount, IF_INSTALLED),
	FIELD(pending_work),
	COUNT(mmap_count),
	FIELD(locked),
	COUNT(churn),
	FIELD(flags),
	COUNT(count),
	COUNT(enabled_ns),
	COUNT(running_ns),
	FIELD(handler),
	FIELD(module),
	FIELD(probe),
	FIELD(probe_device),
	FIELD(probe_inode),
	FIELD(probe_deleted),
	FIELD(program),
	FIELD(program_name),
	FIELD(slots),
};

#undef RECORD
#define RECORD struct stack
static const struct field stack_fields[] = {
	NEEDED(id, ALWAYS),
	NEEDED(space, ALWAYS),
	FIELD(frames),
};

#undef RECORD
#define RECORD struct holder
static const struct field holder_fields[] = {
	NEEDED(event, UNLESS_DANGLING),
	WORD(via, via_names, ALWAYS),
	NEEDED(pid, IF_PROCESS),
	FIELD(tid),
	NEEDED(fd, IF_FD),
	WORD(area, area_names, IF_MAPPING),
	NEEDED(pages, IF_MAPPING),
	NEEDED(bpf_id, IF_BPF),
	NEEDED(slot, IF_BPF_MAP),
	FIELD(dangling),
	NEEDED(file_refs, ALWAYS),
	FIELD(cloexec),
	FIELD(bpf_name),
	FIELD(preserved),
};

#undef RECORD
#define RECORD struct bpf_reference
static const struct field bpf_reference_fields[] = {
	WORD(via, via_names, ALWAYS),
	NEEDED(bpf_id, ALWAYS),
	NEEDED(pid, UNLESS_PINNED),
	NEEDED(fd, UNLESS_PINNED),
	FIELD(pin),
	FIELD(cloexec),
};

#undef RECORD
#define RECORD struct context
static const struct field context_fields[] = {
	NEEDED(id, ALWAYS),
	FIELD(cpu),
	FIELD(pmu),
	FIELD(pid),
	FIELD(tid),
	FIELD(comm),
	WORD(task_state, task_state_names, OPTIONAL),
	FIELD(parent),
	NEEDED(refcount, ALWAYS),
	NEEDED(nr_events, ALWAYS),
	COUNT(pins),
	FIELD(locked),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct pmu_context
static const struct field pmu_context_fields[] = {
	NEEDED(context, ALWAYS),
	NEEDED(type, ALWAYS),
	FIELD(pmu),
	NEEDED(refcount, ALWAYS),
	FIELD(embedded),
	NEEDED(nr_events, ALWAYS),
};

#undef RECORD
#define RECORD struct buffer
static const struct field buffer_fields[] = {
	NEEDED(id, ALWAYS),
	FIELD(data_pages),
	NEEDED(aux_pages, IF_LAYOUT),
	NEEDED(refcount, IF_LAYOUT),
	NEEDED(aux_refcount, IF_LAYOUT),
	FIELD(aux_active),
	NEEDED(mmap_count, IF_LAYOUT),
	NEEDED(aux_mmap_count, IF_LAYOUT),
	FIELD(mapped),
	FIELD(aux_mapped),
	NEEDED(mmap_locked, IF_LAYOUT),
	FIELD(aux_mmap_locked),
	FIELD(uid),
	FIELD(user_pages),
	FIELD(pinned_pages),
	FIELD(pid),
	FIELD(comm),
	FIELD(mm),
	FIELD(age_ms),
	FIELD(aux_uid),
	FIELD(aux_user_pages),
	FIELD(aux_pinned_pages),
	FIELD(aux_pid),
	FIELD(aux_comm),
	FIELD(aux_mm),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct task
static const struct field task_fields[] = {
	NEEDED(tid, ALWAYS),
	NEEDED(start_ns, ALWAYS),
	NEEDED(pid, ALWAYS),
	FIELD(comm),
	NEEDED(uid, ALWAYS),
	FIELD(ppid),
	FIELD(ns_pid),
	FIELD(cgroup),
	NEEDED(watching, ALWAYS),
	NEEDED(opened, ALWAYS),
	NEEDED(held, ALWAYS),
	FIELD(context),
	FIELD(context_refs),
	FIELD(mm),
	FIELD(locked_vm),
	FIELD(pinned_vm),
	FIELD(memlock),
	FIELD(ipc_lock),
	FIELD(tracer),
	FIELD(maps_unread),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct user
static const struct field user_fields[] = {
	NEEDED(uid, ALWAYS),
	NEEDED(counter, ALWAYS),
	NEEDED(charged, ALWAYS),
	FIELD(locked_vm),
	FIELD(perf_mlock),
	FIELD(allowance),
	NEEDED(in_buffers, ALWAYS),
	FIELD(unpriced),
	COUNT(shift),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct operation
static const struct field operation_fields[] = {
	NEEDED(seq, ALWAYS),
	NEEDED(time_ns, ALWAYS),
	NEEDED(age_ms, ALWAYS),
	WORD(op, op_names, ALWAYS),
	NEEDED(pid, ALWAYS),
	NEEDED(tid, ALWAYS),
	FIELD(comm),
	NEEDED(event, ALWAYS),
	FIELD(buffer),
	WORD(area, area_names, ALWAYS),
	NEEDED(pages, ALWAYS),
	FIELD(uid),
	NEEDED(mm, ALWAYS),
	FIELD(user_before),
	FIELD(user_after),
	NEEDED(pinned_before, ALWAYS),
	NEEDED(pinned_after, ALWAYS),
	FIELD(user_due),
	FIELD(pinned_due),
	COUNT(user_shift),
	COUNT(pinned_shift),
	COUNT(window),
	COUNT(candidates),
	FIELD(threads),
	FIELD(paid_uid),
	FIELD(paid_user),
	FIELD(paid_mm),
	FIELD(paid_pid),
	FIELD(paid_comm),
	FIELD(paid_pinned),
	COUNT(aux_left),
	NEEDED(error, IF_REFUSED),
	NEEDED(reason, IF_REFUSED),
	FIELD(allowance),
	FIELD(memlock),
	FIELD(ipc_lock),
	FIELD(paranoid),
	FIELD(payer_pid),
	FIELD(payer_comm),
	FIELD(payer_pages),
};

#undef RECORD
#define RECORD struct counter
static const struct field counter_fields[] = {
	NEEDED(name, ALWAYS),
	NEEDED(value, ALWAYS),
	NEEDED(events, ALWAYS),
	NEEDED(in_flight, ALWAYS),
};

#undef RECORD
#define RECORD struct slots
static const struct field slots_fields[] = {
	NEEDED(cpu, ALWAYS),
	NEEDED(cpu_pinned, ALWAYS),
	NEEDED(task_pinned, ALWAYS),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct borrowed
static const struct field borrowed_fields[] = {
	WORD(what, what_names, ALWAYS),
	NEEDED(id, UNLESS_MODULE),
	NEEDED(name, IF_MODULE),
	NEEDED(refs, ALWAYS),
	NEEDED(stray_refs, UNLESS_CGROUP),
	COUNT(foreign_refs),
	FIELD(released),
	FIELD(pid),
	FIELD(comm),
	FIELD(age_ms),
	COUNT(churn),
	FIELD(event_refs),
	FIELD(sure_refs),
};

#undef RECORD
#define RECORD struct calibration
static const struct field calibration_fields[] = {
	NEEDED(name, ALWAYS),
	NEEDED(by, ALWAYS),
	NEEDED(objects, ALWAYS),
	FIELD(offset),
	NEEDED(growth, ALWAYS),
};

#undef RECORD
#define RECORD struct confirmation
static const struct field confirmation_fields[] = {
	NEEDED(passes, ALWAYS),
	FIELD(lost),
	FIELD(findings),
};

#undef RECORD
#define RECORD struct suspect
static const struct field suspect_fields[] = {
	FIELD(id),
	FIELD(part),
	NEEDED(class, ALWAYS),
	NEEDED(object, ALWAYS),
	NEEDED(ruling, ALWAYS),
	FIELD(expected),
	FIELD(observed),
};

#undef RECORD

#define KIND(kind, array) {					\
	#kind, kind##_fields, ARRAY_SIZE(kind##_fields), sizeof(struct kind), \
	offsetof(struct snapshot, array)				\
}

const struct record_kind header_kind = KIND(header, header);

const struct record_kind record_kinds[] = {
	KIND(event, events),
	KIND(holder, holders),
	KIND(context, contexts),
	KIND(pmu_context, pmu_contexts),
	KIND(task, tasks),
	KIND(buffer, buffers),
	KIND(stack, stacks),
	KIND(bpf_reference, bpf_references),
	KIND(user, users),
	KIND(operation, operations),
	KIND(counter, counters),
	KIND(slots, slots),
	KIND(borrowed, borrowed),
	KIND(feature, features),
	KIND(loss, losses),
	KIND(calibration, calibrations),
	KIND(confirmation, confirmations),
	KIND(suspect, suspects),
	{ 0 }
};

/* clang-format on */
