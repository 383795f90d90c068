// SPDX-License-Identifier: GPL-2.0-only
/*
 * Scripts count the tables' columns, so a new field goes at the end of its
 * record, and none is ever taken away.
 */
#include "publish/fields.h"

#define KEY(name) ",\"" #name "\":"
#define RENAMED(name, member, type)                     \
	{                                               \
		KEY(name), sizeof(KEY(name)) - 1, type, \
			offsetof(RECORD, member)        \
	}
#define FIELD(name, type) RENAMED(name, name, type)

#define RECORD struct pa_header_record
static const struct pa_field header_fields[] = {
	FIELD(format, PA_NUMBER),
	FIELD(version, PA_TEXT),
	FIELD(boot_id, PA_TEXT),
	FIELD(load_id, PA_TEXT),
	FIELD(kernel, PA_TEXT),
	FIELD(arch, PA_TEXT),
	FIELD(page_size, PA_NUMBER),
	FIELD(time_ns, PA_NUMBER),
	FIELD(loaded_ns, PA_NUMBER),
	FIELD(unix_time, PA_NUMBER),
	FIELD(cpus, PA_NUMBER),
	FIELD(mlock_kb, PA_NUMBER),
	FIELD(paranoid, PA_NUMBER),
	FIELD(allowance, PA_NUMBER),
	FIELD(user_counter, PA_TEXT),
	FIELD(event_bytes, PA_NUMBER),
	FIELD(context_bytes, PA_NUMBER),
	FIELD(task_bytes, PA_NUMBER),
	FIELD(breakpoint_slots, PA_NUMBER),
	FIELD(complete, PA_BOOLEAN),
	FIELD(census, PA_BOOLEAN),
	FIELD(journal_seq, PA_NUMBER),
	FIELD(refusals, PA_NUMBER),
	FIELD(unbalanced, PA_NUMBER),
	FIELD(objects, PA_NUMBER),
	FIELD(max_objects, PA_NUMBER),
	FIELD(repaired, PA_MARK),
	FIELD(unseen_events, PA_NUMBER),
	FIELD(cpu_pmu_refs, PA_NUMBER),
	{},
};

#undef RECORD
#define RECORD struct pa_feature_record
static const struct pa_field feature_fields[] = {
	FIELD(name, PA_TEXT),
	FIELD(available, PA_BOOLEAN),
	FIELD(needs, PA_TEXT),
	{},
};

#undef RECORD
#define RECORD struct pa_loss_record
static const struct pa_field loss_fields[] = {
	FIELD(name, PA_TEXT),
	FIELD(count, PA_NUMBER),
	FIELD(pending, PA_BOOLEAN),
	{},
};

#undef RECORD
#define RECORD struct pa_counter_record
static const struct pa_field counter_fields[] = {
	FIELD(name, PA_TEXT),
	FIELD(value, PA_NUMBER),
	FIELD(events, PA_NUMBER),
	FIELD(in_flight, PA_NUMBER),
	{},
};

#undef RECORD
#define RECORD struct pa_slots_record
static const struct pa_field slots_fields[] = {
	FIELD(cpu, PA_NUMBER),
	FIELD(cpu_pinned, PA_NUMBER),
	FIELD(task_pinned, PA_NUMBER),
	FIELD(churn, PA_SPARSE),
	{},
};

#undef RECORD
#define RECORD struct pa_borrowed_record
static const struct pa_field borrowed_fields[] = {
	FIELD(what, PA_TEXT),	      FIELD(name, PA_TEXT),
	FIELD(id, PA_NUMBER),	      FIELD(refs, PA_NUMBER),
	FIELD(stray_refs, PA_NUMBER), FIELD(foreign_refs, PA_SPARSE),
	FIELD(released, PA_MARK),     FIELD(pid, PA_NUMBER),
	FIELD(comm, PA_COMM),	      FIELD(age_ms, PA_NUMBER),
	FIELD(churn, PA_SPARSE),      FIELD(event_refs, PA_NUMBER),
	FIELD(sure_refs, PA_NUMBER),  {},
};

#undef RECORD
#define RECORD struct pa_calibration_record
static const struct pa_field calibration_fields[] = {
	FIELD(name, PA_TEXT),	   FIELD(by, PA_TEXT),
	FIELD(objects, PA_NUMBER), FIELD(offset, PA_NUMBER),
	FIELD(growth, PA_NUMBER),  {},
};

#undef RECORD
#define RECORD struct pa_user_record
static const struct pa_field user_fields[] = {
	FIELD(uid, PA_NUMBER),
	FIELD(counter, PA_TEXT),
	FIELD(charged, PA_NUMBER),
	FIELD(locked_vm, PA_NUMBER),
	FIELD(perf_mlock, PA_NUMBER),
	FIELD(allowance, PA_NUMBER),
	FIELD(in_buffers, PA_NUMBER),
	FIELD(unpriced, PA_MARK),
	FIELD(shift, PA_SPARSE),
	FIELD(churn, PA_SPARSE),
	{},
};

#undef RECORD
#define RECORD struct pa_task_record
static const struct pa_field task_fields[] = {
	FIELD(pid, PA_NUMBER),		FIELD(tid, PA_NUMBER),
	FIELD(comm, PA_COMM),		FIELD(uid, PA_NUMBER),
	FIELD(watching, PA_NUMBER),	FIELD(opened, PA_NUMBER),
	FIELD(held, PA_NUMBER),		FIELD(context, PA_NUMBER),
	FIELD(context_refs, PA_NUMBER), FIELD(locked_vm, PA_NUMBER),
	FIELD(pinned_vm, PA_NUMBER),	FIELD(memlock, PA_NUMBER),
	FIELD(ipc_lock, PA_MARK),	FIELD(mm, PA_NUMBER),
	FIELD(ppid, PA_NUMBER),		FIELD(ns_pid, PA_NUMBER),
	FIELD(tracer, PA_NUMBER),	FIELD(start_ns, PA_NUMBER),
	FIELD(maps_unread, PA_MARK),	FIELD(churn, PA_SPARSE),
	FIELD(cgroup, PA_TEXT),		{},
};

#undef RECORD
#define RECORD struct pa_context_record
static const struct pa_field context_fields[] = {
	FIELD(id, PA_NUMBER),	    FIELD(cpu, PA_NUMBER),
	FIELD(pmu, PA_TEXT),	    FIELD(pid, PA_NUMBER),
	FIELD(tid, PA_NUMBER),	    FIELD(comm, PA_COMM),
	FIELD(task_state, PA_TEXT), FIELD(parent, PA_NUMBER),
	FIELD(refcount, PA_NUMBER), FIELD(nr_events, PA_NUMBER),
	FIELD(pins, PA_SPARSE),	    FIELD(locked, PA_MARK),
	FIELD(churn, PA_SPARSE),    {},
};

#undef RECORD
#define RECORD struct pa_pmu_context_record
static const struct pa_field pmu_context_fields[] = {
	FIELD(context, PA_NUMBER),
	FIELD(type, PA_NUMBER),
	FIELD(pmu, PA_TEXT),
	FIELD(refcount, PA_NUMBER),
	FIELD(embedded, PA_MARK),
	FIELD(nr_events, PA_NUMBER),
	{},
};

#undef RECORD
#define RECORD struct pa_buffer_record
static const struct pa_field buffer_fields[] = {
	FIELD(id, PA_NUMBER),
	FIELD(data_pages, PA_NUMBER),
	FIELD(aux_pages, PA_NUMBER),
	FIELD(refcount, PA_NUMBER),
	FIELD(aux_refcount, PA_NUMBER),
	FIELD(aux_active, PA_MARK),
	FIELD(mmap_count, PA_NUMBER),
	FIELD(aux_mmap_count, PA_NUMBER),
	FIELD(mapped, PA_NUMBER),
	FIELD(aux_mapped, PA_NUMBER),
	FIELD(mmap_locked, PA_NUMBER),
	FIELD(aux_mmap_locked, PA_NUMBER),
	RENAMED(uid, data.uid, PA_NUMBER),
	RENAMED(user_pages, data.user_pages, PA_NUMBER),
	RENAMED(pinned_pages, data.pinned_pages, PA_NUMBER),
	RENAMED(pid, data.pid, PA_NUMBER),
	RENAMED(comm, data.comm, PA_COMM),
	RENAMED(mm, data.mm, PA_NUMBER),
	RENAMED(aux_uid, aux.uid, PA_NUMBER),
	RENAMED(aux_user_pages, aux.user_pages, PA_NUMBER),
	RENAMED(aux_pinned_pages, aux.pinned_pages, PA_NUMBER),
	RENAMED(aux_pid, aux.pid, PA_NUMBER),
	RENAMED(aux_comm, aux.comm, PA_COMM),
	RENAMED(aux_mm, aux.mm, PA_NUMBER),
	FIELD(age_ms, PA_NUMBER),
	FIELD(churn, PA_SPARSE),
	{},
};

#undef RECORD
#define RECORD struct pa_event_record
static const struct pa_field event_fields[] = {
	FIELD(id, PA_NUMBER),	       FIELD(kind, PA_TEXT),
	FIELD(pmu, PA_TEXT),	       FIELD(config, PA_TEXT),
	FIELD(state, PA_TEXT),	       FIELD(origin, PA_TEXT),
	FIELD(cpu, PA_NUMBER),	       FIELD(target_pid, PA_NUMBER),
	FIELD(target_tid, PA_NUMBER),  FIELD(target_comm, PA_COMM),
	FIELD(target_state, PA_TEXT),  FIELD(creator_pid, PA_NUMBER),
	FIELD(creator_tid, PA_NUMBER), FIELD(creator_comm, PA_COMM),
	FIELD(creator_uid, PA_NUMBER), FIELD(age_ms, PA_NUMBER),
	FIELD(owner_tid, PA_NUMBER),   FIELD(parent, PA_NUMBER),
	FIELD(leader, PA_NUMBER),      FIELD(aux_event, PA_NUMBER),
	FIELD(context, PA_NUMBER),     FIELD(pmu_context, PA_NUMBER),
	FIELD(buffer, PA_NUMBER),      FIELD(refcount, PA_NUMBER),
	FIELD(mmap_count, PA_SPARSE),  FIELD(pending_work, PA_MARK),
	FIELD(opening, PA_MARK),       FIELD(detached, PA_MARK),
	FIELD(locked, PA_MARK),	       FIELD(churn, PA_SPARSE),
	FIELD(count, PA_SPARSE),       FIELD(enabled_ns, PA_SPARSE),
	FIELD(running_ns, PA_SPARSE),  FIELD(flags, PA_TEXT),
	FIELD(stack, PA_NUMBER),       FIELD(cgroup, PA_TEXT),
	FIELD(cgroup_id, PA_NUMBER),   FIELD(cgroup_removed, PA_MARK),
	FIELD(handler, PA_TEXT),       FIELD(module, PA_TEXT),
	FIELD(probe, PA_TEXT),	       FIELD(probe_device, PA_TEXT),
	FIELD(probe_inode, PA_NUMBER), FIELD(probe_deleted, PA_MARK),
	FIELD(program, PA_NUMBER),     FIELD(program_name, PA_TEXT),
	FIELD(slots, PA_NUMBER),       {},
};

#undef RECORD
#define RECORD struct pa_holder_record
static const struct pa_field holder_fields[] = {
	FIELD(event, PA_NUMBER),
	FIELD(dangling, PA_MARK),
	FIELD(via, PA_TEXT),
	FIELD(file_refs, PA_NUMBER),
	FIELD(pid, PA_NUMBER),
	FIELD(tid, PA_NUMBER),
	FIELD(fd, PA_NUMBER),
	FIELD(cloexec, PA_MARK),
	FIELD(area, PA_TEXT),
	FIELD(pages, PA_NUMBER),
	FIELD(bpf_id, PA_NUMBER),
	FIELD(slot, PA_NUMBER),
	FIELD(bpf_name, PA_TEXT),
	FIELD(preserved, PA_MARK),
	{},
};

#undef RECORD
#define RECORD struct pa_bpf_reference_record
static const struct pa_field bpf_reference_fields[] = {
	FIELD(via, PA_TEXT),
	FIELD(bpf_id, PA_NUMBER),
	FIELD(pid, PA_NUMBER),
	FIELD(fd, PA_NUMBER),
	FIELD(cloexec, PA_MARK),
	FIELD(pin, PA_TEXT),
	{},
};

#undef RECORD
#define RECORD struct pa_stack_record
static const struct pa_field stack_fields[] = {
	FIELD(id, PA_NUMBER),
	FIELD(space, PA_TEXT),
	FIELD(frames, PA_TEXT),
	{},
};

#undef RECORD
#define RECORD struct pa_operation_record
static const struct pa_field operation_fields[] = {
	FIELD(seq, PA_NUMBER),
	FIELD(age_ms, PA_NUMBER),
	FIELD(op, PA_TEXT),
	FIELD(pid, PA_NUMBER),
	FIELD(tid, PA_NUMBER),
	FIELD(comm, PA_COMM),
	FIELD(event, PA_NUMBER),
	FIELD(buffer, PA_NUMBER),
	FIELD(area, PA_TEXT),
	FIELD(pages, PA_NUMBER),
	FIELD(uid, PA_NUMBER),
	FIELD(user_before, PA_NUMBER),
	FIELD(user_after, PA_NUMBER),
	FIELD(user_due, PA_NUMBER),
	FIELD(user_shift, PA_SPARSE),
	FIELD(pinned_before, PA_NUMBER),
	FIELD(pinned_after, PA_NUMBER),
	FIELD(pinned_due, PA_NUMBER),
	FIELD(pinned_shift, PA_SPARSE),
	FIELD(error, PA_TEXT),
	FIELD(reason, PA_TEXT),
	FIELD(mm, PA_NUMBER),
	FIELD(time_ns, PA_NUMBER),
	FIELD(window, PA_SPARSE),
	FIELD(candidates, PA_SPARSE),
	FIELD(threads, PA_MARK),
	RENAMED(paid_uid, paid.uid, PA_NUMBER),
	RENAMED(paid_user, paid.user_pages, PA_NUMBER),
	RENAMED(paid_mm, paid.mm, PA_NUMBER),
	RENAMED(paid_pid, paid.pid, PA_NUMBER),
	RENAMED(paid_comm, paid.comm, PA_COMM),
	RENAMED(paid_pinned, paid.pinned_pages, PA_NUMBER),
	FIELD(aux_left, PA_SPARSE),
	FIELD(allowance, PA_NUMBER),
	FIELD(memlock, PA_NUMBER),
	FIELD(ipc_lock, PA_MARK),
	FIELD(paranoid, PA_NUMBER),
	FIELD(payer_pid, PA_NUMBER),
	FIELD(payer_comm, PA_COMM),
	FIELD(payer_pages, PA_NUMBER),
	{},
};

#undef RECORD

#define LAYOUT(kind) .name = #kind, .fields = kind##_fields

const struct pa_layout pa_layouts[PA_RECORDS] = {
	[PA_RECORD_HEADER] = { LAYOUT(header) },
	[PA_RECORD_FEATURE] = { LAYOUT(feature) },
	[PA_RECORD_LOSS] = { LAYOUT(loss) },
	[PA_RECORD_COUNTER] = { LAYOUT(counter) },
	[PA_RECORD_SLOTS] = { LAYOUT(slots) },
	[PA_RECORD_BORROWED] = { LAYOUT(borrowed) },
	[PA_RECORD_CALIBRATION] = { LAYOUT(calibration) },
	[PA_RECORD_USER] = { LAYOUT(user) },
	[PA_RECORD_TASK] = { LAYOUT(task) },
	[PA_RECORD_CONTEXT] = { LAYOUT(context) },
	[PA_RECORD_PMU_CONTEXT] = { LAYOUT(pmu_context) },
	[PA_RECORD_BUFFER] = { LAYOUT(buffer) },
	[PA_RECORD_EVENT] = { LAYOUT(event) },
	[PA_RECORD_HOLDER] = { LAYOUT(holder) },
	[PA_RECORD_BPF_REFERENCE] = { LAYOUT(bpf_reference) },
	[PA_RECORD_STACK] = { LAYOUT(stack) },
	[PA_RECORD_OPERATION] = { LAYOUT(operation) },
};

static_assert(ARRAY_SIZE(event_fields) <= PA_MAX_FIELDS);
static_assert(ARRAY_SIZE(operation_fields) <= PA_MAX_FIELDS);
