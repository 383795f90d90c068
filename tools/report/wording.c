// SPDX-License-Identifier: GPL-2.0-only
/* What a report says of each rule. */
#include "report/explain.h"
#include "report/unclosed.h"

#define CYCLE "stayed in a cycle with BPF that nothing else reaches"
#define FREED "using or closing the event touches freed memory"
#define SCHEDULERS "event_sched_in() and event_sched_out()"
#define ENABLERS "perf_cgroup_event_enable() and perf_cgroup_event_disable()"
#define MAPPERS "perf_mmap(), perf_mmap_open() and perf_mmap_close()"
#define SPLIT "how perf_mmap() splits a charge between the user and pinned_vm"
#define RESERVERS \
	"reserve_bp_slot() and release_bp_slot(), above all on error paths"
#define RELEASE ", which must call perf_event_release_kernel()"

/* clang-format off */
static const struct wording wordings[] = {
	{ "event.outlived_task", .noun = "inherited event", .fate = "outlived the task",
	  .look_at = "perf_event_exit_task(), which must free every copy" },
	{ "event.outlived_parent", .noun = "inherited event",
	  .fate = "stayed attached after the root was closed",
	  .look_at = "perf_event_release_kernel(), which must reap every copy" },
	{ "event.detached", .noun = "inherited event",
	  .fate = "left the context without being freed",
	  .look_at = "the put_event() that follows a copy's removal" },
	{ "event.closed", .noun = "event", .fate = "stayed after the last close",
	  .look_at = "a get without its put_event(), or a last put that frees nothing" },
	{ "event.never_installed", .noun = "event",
	  .fate = "stayed after a creation that failed",
	  .look_at = "the error paths after perf_event_alloc()" },
	{ "event.cycle", .noun = "event", .fate = CYCLE, .explain = explain_cycle,
	  .look_at = "perf_event_fd_array_release(), which must empty the slots that the "
		     "map's file has filled" },
	{ "event.preserved_cycle", .noun = "event", .fate = CYCLE, .explain = explain_cycle,
	  .look_at = "the opener, and not the kernel: it must empty or pin a map that has "
		     "BPF_F_PRESERVE_ELEMS, or attach its program with a link" },
	{ "event.vanished", .noun = "event",
	  .fate = "went back to the allocator with no teardown",
	  .look_at = "a path that frees an event without _free_event()",
	  .if_high = "what it held is never given back" },
	{ "event.refcount", .noun = "reference",
	  .look_at = "each get and its put_event()",
	  .if_high = "the event will never be freed",
	  .if_low = "the event will be freed while in use" },
	{ "event.mmap_count", .noun = "mapping",
	  .look_at = "perf_mmap(), perf_mmap_open() and perf_mmap_close()" },
	{ "event.file", .explain = explain_dangling,
	  .look_at = "a put_event() without its get",
	  .if_high = "using or closing the file touches freed memory" },
	{ "event.nr_siblings", .noun = "member",
	  .look_at = "perf_group_attach() and perf_group_detach()" },
	{ "event.leader", .noun = "event", .fate = "kept a leader that was freed",
	  .look_at = "perf_group_detach(), and who joined the group after it",
	  .if_high = FREED },
	{ "event.dissolved_group", .noun = "event",
	  .fate = "joined a group that was already dissolved",
	  .look_at = "the checks on the leader in perf_event_open()",
	  .if_high = "closing the leader will leave a pointer to freed memory" },
	{ "event.parent", .noun = "inherited event",
	  .fate = "kept a root that was freed",
	  .look_at = "a put_event() without its get", .if_high = FREED },
	{ "event.aux_event", .noun = "event", .fate = "kept an AUX event that was freed",
	  .look_at = "perf_get_aux_event() and perf_put_aux_event()", .if_high = FREED },
	{ "event.context", .noun = "event", .fate = "kept a context that was freed",
	  .look_at = "a put_ctx() without its get_ctx()", .if_high = FREED },
	{ "event.buffer", .noun = "event", .fate = "kept a buffer that was freed",
	  .look_at = "a ring_buffer_put() without its get", .if_high = FREED },

	{ "context.unreferenced", .noun = "context",
	  .fate = "stayed with no task, event or clone",
	  .look_at = "a get_ctx() without its put_ctx()" },
	{ "context.outlived_task", .noun = "context",
	  .fate = "stayed attached to a task that has exited",
	  .look_at = "perf_event_exit_task(), and an open that races with it" },
	{ "context.refcount", .noun = "reference", .look_at = "get_ctx() and put_ctx()" },
	{ "context.nr_events", .noun = "listed event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ "context.nr_stat", .noun = "event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ "pmu_context.refcount", .noun = "reference",
	  .look_at = "find_get_pmu_context() and put_pmu_ctx()" },
	{ "pmu_context.nr_events", .noun = "listed event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ "context.pins", .noun = "pin",
	  .look_at = "a pin without its perf_unpin_context()",
	  .if_low = "that function ran more often than a pin was taken" },
	{ "context.nr_user", .noun = "event",
	  .look_at = "list_add_event() and list_del_event()" },
	{ "context.nr_no_switch_fast", .noun = "event",
	  .look_at = "list_del_event() and perf_pending_task()" },
	{ "context.nr_active", .noun = "event", .look_at = SCHEDULERS },
	{ "context.nr_freq", .noun = "event", .look_at = SCHEDULERS },
	{ "context.nr_cgroups", .noun = "event", .look_at = ENABLERS },
	{ "pmu_context.nr_freq", .noun = "event", .look_at = SCHEDULERS },
	{ "pmu_context.nr_cgroups", .noun = "event", .look_at = ENABLERS },

	{ "buffer.unmapped", .noun = "buffer", .fate = "stayed after the last unmap",
	  .look_at = "a get without its ring_buffer_put(), and perf_mmap_close()" },
	{ "buffer.aux_left", .explain = explain_aux_left,
	  .look_at = "aux_mmap_count in perf_mmap_open() and perf_mmap_close()" },
	{ "buffer.refcount", .noun = "reference",
	  .look_at = "ring_buffer_get(), ring_buffer_put() and ring_buffer_attach()" },
	{ "buffer.aux_refcount", .noun = "reference",
	  .look_at = "perf_aux_output_begin(), perf_aux_output_end() and rb_free_aux()" },
	{ "buffer.mmap_count", .noun = "mapping", .look_at = MAPPERS },
	{ "buffer.aux_mmap_count", .noun = "mapping", .look_at = MAPPERS },
	{ "buffer.mmap_locked", .noun = "page", .look_at = SPLIT,
	  .if_high = "the share exceeds the area", .if_low = "the share is negative" },
	{ "buffer.aux_mmap_locked", .noun = "page", .look_at = SPLIT,
	  .if_high = "the share exceeds the area", .if_low = "the share is negative" },

	{ "user.charged", .explain = explain_user_drift },

	{ "process.pinned_vm", .explain = explain_pinned_drift },

	{ "counter.events", .noun = "event",
	  .look_at = "account_event() and unaccount_event()",
	  .if_high = "the kernel keeps working for events that are gone",
	  .if_low = "live events may miss their records" },
	{ "cpu.cpu_pinned", .noun = "slot", .look_at = RESERVERS },
	{ "cpu.task_pinned", .noun = "slot", .look_at = RESERVERS },
	{ "counter.hash", .noun = "event",
	  .look_at = "swevent_hlist_get() and swevent_hlist_put()",
	  .if_high = "the hash is never freed",
	  .if_low = "the hash will be freed under its events" },
	{ "counter.trace", .noun = "user",
	  .look_at = "perf_trace_event_reg() and perf_trace_event_unreg()",
	  .if_high = "its probe or its buffers stay for ever",
	  .if_low = "its buffers will be freed under its events" },
	{ "counter.dynamic", .noun = "reference",
	  .look_at = "perf_trace_init() and perf_trace_destroy()",
	  .if_low = "the trace event can be removed under its events" },
	{ "counter.exclusive", .noun = "event",
	  .look_at = "exclusive_event_init() and exclusive_event_destroy()",
	  .if_high = "the PMU will refuse either task or CPU events" },
	{ "counter.scheduled", .noun = "event",
	  .look_at = "event_sched_in() and event_sched_out()",
	  .if_high = "exclusive groups will never run" },
	{ "counter.callbacks", .noun = "user",
	  .look_at = "perf_sched_cb_inc() and perf_sched_cb_dec()",
	  .if_high = "each context switch calls the PMU for nothing" },
	{ "counter.histogram", .noun = "slot", .look_at = "toggle_bp_slot()" },
	{ "counter.guard", .noun = "level", .explain = explain_guard,
	  .look_at = "a path that returns without put_recursion_context() or perf_pmu_enable()",
	  .if_high = "events there count or sample nothing" },
	{ "counter.freed", .noun = "event", .explain = explain_freed,
	  .look_at = "each increment of that count, and its decrement" },
	{ "counter.members", .noun = "member", .explain = explain_members,
	  .look_at = "perf_group_attach() and perf_group_detach()" },
	{ "counter.linked", .noun = "event", .explain = explain_link,
	  .look_at = "perf_group_detach() and list_del_event()",
	  .if_high = "its neighbours on that list point to freed memory" },
	{ "counter.unmapped", .noun = "mapping", .explain = explain_freed,
	  .look_at = "the error paths of perf_mmap(), and perf_mmap_close()" },

	{ "module.refs", .noun = "reference", .explain = explain_module },
	{ "module.no_owner", .noun = "reference", .explain = explain_unpinned,
	  .look_at = "the driver's struct pmu, which needs .module = THIS_MODULE",
	  .if_low = "the module can be unloaded under its events" },
	{ "module.strays", .noun = "reference", .explain = explain_module },
	{ "task.refs", .noun = "reaped task",
	  .fate = "stayed, with references that no event explains",
	  .look_at = "put_task_struct() in perf_event_open() and when an event is freed" },
	{ "cgroup.refs", .noun = "removed cgroup",
	  .fate = "stayed, with references that no event explains",
	  .look_at = "css_put() in perf_cgroup_connect() and perf_detach_cgroup()" },

	{ "event.pmu", .noun = "event", .explain = explain_unregistered,
	  .look_at = "the driver's perf_pmu_unregister(), which must wait for the last event",
	  .if_high = "using or closing such an event touches freed memory" },
	{ "buffer.aux_handle", .explain = explain_open_handle,
	  .look_at = "the driver's stop(), del() and error paths, for a "
		     "perf_aux_output_begin() without its perf_aux_output_end()" },
	{ "cpu.lost_counters", .explain = explain_lost_counters,
	  .look_at = "the driver's del(), and add() where it fails; both must free the counter" },

	{ "event.no_owner", .noun = "kernel counter",
	  .fate = "stayed after the task and the process that made it ended",
	  .look_at = "the owner's teardown" RELEASE },
	{ "helper.event_freed", .noun = "kernel counter",
	  .fate = "stayed after the event was freed",
	  .look_at = "the driver's event->destroy" RELEASE },
	{ "helper.init_failed", .noun = "kernel counter",
	  .fate = "stayed after a creation that failed",
	  .look_at = "the error paths of the driver's event_init()" RELEASE },
	{ "helper.module_unloaded", .noun = "kernel counter",
	  .fate = "stayed after the module was unloaded",
	  .look_at = "the module's exit function and its init function's error paths" RELEASE },

	{ "site.memory", .explain = explain_site,
	  .look_at = "the code that should free it, error paths included" },
	{ "site.references", .explain = explain_site,
	  .look_at = "the code that should put it, error paths included" },
	{ "site.puts", .explain = explain_site,
	  .look_at = "a put without its get; the object will be freed while in use" },

	{ "site.events", .explain = explain_site,
	  .look_at = "the event's owner" RELEASE },

	{ "event.unclosed", .explain = explain_unclosed },
	{ "kernel.warning", .explain = explain_warning, .look_at = "the whole report, in dmesg" },
};

/* clang-format on */

const struct wording *wording_of(const struct rule *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (!strcmp(wordings[i].rule, rule->name))
			return &wordings[i];
	return NULL;
}
