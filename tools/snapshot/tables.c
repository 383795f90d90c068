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
#define WORD(key, words) \
	{ #key, words, offsetof(RECORD, key), FIELD_WORD, false }

#define RECORD struct header
static const struct field header_fields[] = {
	FIELD(format),
	FIELD(version),
	FIELD(boot_id),
	FIELD(load_id),
	FIELD(kernel),
	FIELD(arch),
	FIELD(page_size),
	FIELD(time_ns),
	FIELD(loaded_ns),
	FIELD(unix_time),
	FIELD(cpus),
	FIELD(mlock_kb),
	FIELD(paranoid),
	FIELD(allowance),
	FIELD(user_counter),
	FIELD(event_bytes),
	FIELD(context_bytes),
	FIELD(task_bytes),
	FIELD(breakpoint_slots),
	FIELD(complete),
	FIELD(census),
	FIELD(journal_seq),
	FIELD(refusals),
	FIELD(unbalanced),
	FIELD(objects),
	FIELD(max_objects),
};

#undef RECORD
#define RECORD struct feature
static const struct field feature_fields[] = {
	FIELD(name),
	FIELD(available),
	FIELD(needs),
};

#undef RECORD
#define RECORD struct loss
static const struct field loss_fields[] = {
	FIELD(name),
	FIELD(count),
	FIELD(pending),
};

#undef RECORD
#define RECORD struct event
static const struct field event_fields[] = {
	FIELD(id),
	FIELD(kind),
	FIELD(pmu),
	FIELD(config),
	WORD(state, event_state_names),
	FIELD(opening),
	WORD(origin, origin_names),
	FIELD(cpu),
	FIELD(target_pid),
	FIELD(target_tid),
	FIELD(target_comm),
	WORD(target_state, task_state_names),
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
	FIELD(refcount),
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
};

#undef RECORD
#define RECORD struct stack
static const struct field stack_fields[] = {
	FIELD(id),
	FIELD(space),
	FIELD(frames),
};

#undef RECORD
#define RECORD struct holder
static const struct field holder_fields[] = {
	FIELD(event),
	WORD(via, via_names),
	FIELD(pid),
	FIELD(tid),
	FIELD(fd),
	WORD(area, area_names),
	FIELD(pages),
	FIELD(bpf_id),
	FIELD(slot),
	FIELD(dangling),
	FIELD(file_refs),
	FIELD(cloexec),
	FIELD(bpf_name),
	FIELD(preserved),
};

#undef RECORD
#define RECORD struct bpf_reference
static const struct field bpf_reference_fields[] = {
	WORD(via, via_names),
	FIELD(bpf_id),
	FIELD(pid),
	FIELD(fd),
	FIELD(pin),
	FIELD(cloexec),
};

#undef RECORD
#define RECORD struct context
static const struct field context_fields[] = {
	FIELD(id),
	FIELD(cpu),
	FIELD(pmu),
	FIELD(pid),
	FIELD(tid),
	FIELD(comm),
	WORD(task_state, task_state_names),
	FIELD(parent),
	FIELD(refcount),
	FIELD(nr_events),
	COUNT(pins),
	FIELD(locked),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct pmu_context
static const struct field pmu_context_fields[] = {
	FIELD(context),
	FIELD(type),
	FIELD(pmu),
	FIELD(refcount),
	FIELD(embedded),
	FIELD(nr_events),
};

#undef RECORD
#define RECORD struct buffer
static const struct field buffer_fields[] = {
	FIELD(id),
	FIELD(data_pages),
	FIELD(aux_pages),
	FIELD(refcount),
	FIELD(aux_refcount),
	FIELD(aux_active),
	FIELD(mmap_count),
	FIELD(aux_mmap_count),
	FIELD(mapped),
	FIELD(aux_mapped),
	FIELD(mmap_locked),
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
	FIELD(tid),
	FIELD(start_ns),
	FIELD(pid),
	FIELD(comm),
	FIELD(uid),
	FIELD(ppid),
	FIELD(ns_pid),
	FIELD(cgroup),
	FIELD(watching),
	FIELD(opened),
	FIELD(held),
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
	FIELD(uid),
	FIELD(counter),
	FIELD(charged),
	FIELD(locked_vm),
	FIELD(perf_mlock),
	FIELD(allowance),
	FIELD(in_buffers),
	FIELD(unpriced),
	COUNT(shift),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct operation
static const struct field operation_fields[] = {
	FIELD(seq),
	FIELD(time_ns),
	FIELD(age_ms),
	WORD(op, op_names),
	FIELD(pid),
	FIELD(tid),
	FIELD(comm),
	FIELD(event),
	FIELD(buffer),
	WORD(area, area_names),
	FIELD(pages),
	FIELD(uid),
	FIELD(mm),
	FIELD(user_before),
	FIELD(user_after),
	FIELD(pinned_before),
	FIELD(pinned_after),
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
	FIELD(error),
	FIELD(reason),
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
	FIELD(name),
	FIELD(value),
	FIELD(events),
	FIELD(in_flight),
};

#undef RECORD
#define RECORD struct slots
static const struct field slots_fields[] = {
	FIELD(cpu),
	FIELD(cpu_pinned),
	FIELD(task_pinned),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct borrowed
static const struct field borrowed_fields[] = {
	WORD(what, what_names),
	FIELD(id),
	FIELD(name),
	FIELD(refs),
	FIELD(stray_refs),
	COUNT(foreign_refs),
	FIELD(released),
	FIELD(pid),
	FIELD(comm),
	FIELD(age_ms),
	COUNT(churn),
};

#undef RECORD
#define RECORD struct confirmation
static const struct field confirmation_fields[] = {
	FIELD(passes),
	FIELD(lost),
};

#undef RECORD
#define RECORD struct suspect
static const struct field suspect_fields[] = {
	FIELD(id),
	FIELD(part),
	FIELD(class),
	FIELD(object),
	FIELD(ruling),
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
	KIND(confirmation, confirmations),
	KIND(suspect, suspects),
	{ 0 }
};

/* clang-format on */
