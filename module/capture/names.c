// SPDX-License-Identifier: GPL-2.0-only
/* Puts tasks, cgroups, PMUs and kinds of event into words. */
#include <linux/filter.h>
#include <linux/hw_breakpoint.h>
#include <linux/kallsyms.h>
#include <linux/kdev_t.h>
#include <linux/trace_events.h>

#include "capture/names.h"
#include "compat/cgroup.h"
#include "compat/layout.h"
#include "ledger/pmus.h"

/* 0 for a task that lives. */
enum pa_word_task_state pa_task_state(const struct task_struct *task)
{
	int exit_state = pa_peek(task->exit_state);

	if (exit_state)
		return exit_state == EXIT_DEAD ? PA_TASK_REAPED :
						 PA_TASK_ZOMBIE;
	return pa_peek(task->flags) & PF_EXITING ? PA_TASK_EXITING : 0;
}

/* Built from the end, by peeks: a leaked event's cgroup may be long gone. */
const char *pa_cgroup_path(struct pa_capture *capture,
			   const struct cgroup *cgroup)
{
	const char *path = pa_recall(capture->pool, PA_MEMO_CGROUP, cgroup);
	char *name = capture->scratch, *start = name + 2 * NAME_MAX + SZ_1K;
	const struct cgroup *level = cgroup;
	size_t length;

	if (path || !cgroup)
		return path;
	*start = '\0';
	for (; pa_cgroup_parent(level); level = pa_cgroup_parent(level)) {
		pa_peek_string(name, NAME_MAX + 1, pa_cgroup_name(level));
		length = strlen(name);
		if (start - length - 1 <= name + NAME_MAX)
			break;
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, name, length);
	}
	path = *start ? pa_text(capture->pool, start) : "/";
	pa_note(capture->pool, PA_MEMO_CGROUP, cgroup, path);
	return path;
}

static const char *const software_events[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static const char *const hardware_events[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

/* The clocks have PMUs of their own, with no name or a private one. */
const char *pa_pmu_name(struct pa_capture *capture, const struct pmu *pmu)
{
	const char *name = pa_recall(capture->pool, PA_MEMO_PMU, pmu);

	if (name || !pmu)
		return name;
	name = pa_text_at(capture->pool, pa_pmu_name_at(pmu));
	if (!*name || !strcmp(name, "cpu_clock") || !strcmp(name, "task_clock"))
		name = "software";
	pa_note(capture->pool, PA_MEMO_PMU, pmu, name);
	return name;
}

/* Never the address itself, which is what the kernel prints for no symbol. */
static const char *symbol_text(struct pa_capture *capture, const void *address,
			       bool with_offset)
{
	char *name = capture->scratch;

	BUILD_BUG_ON(sizeof(capture->scratch) < KSYM_SYMBOL_LEN);
	sprint_symbol(name, (unsigned long)address);
	if (!pa_trim_symbol(name, with_offset ? '/' : '+'))
		return "kernel";
	return pa_text(capture->pool, name);
}

static const char *breakpoint_kind(struct pa_capture *capture,
				   const struct perf_event_attr *attr)
{
	const char *place;

	if ((s64)attr->bp_addr >= 0)
		place = pa_textf(capture->pool, "0x%llx", attr->bp_addr);
	else
		place = symbol_text(capture, (void *)attr->bp_addr, true);
	return pa_textf(capture->pool, "breakpoint:%s/%llu:%s%s%s", place,
			attr->bp_len,
			attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
}

static const char *describe_uprobe(struct pa_capture *capture,
				   const struct pa_probe_view *probe,
				   struct pa_event_record *row)
{
	const struct inode *inode = pa_peek(probe->path.dentry->d_inode);
	const struct super_block *sb = pa_peek(inode->i_sb);
	dev_t device = pa_peek(sb->s_dev);

	row->probe = pa_textf(capture->pool, "%s:0x%lx",
			      pa_text_at(capture->pool, probe->name),
			      probe->offset);
	row->probe_device =
		pa_textf(capture->pool, "%u:%u", MAJOR(device), MINOR(device));
	row->probe_inode = pa_peek(inode->i_ino) & S64_MAX;
	row->probe_deleted = !pa_peek(inode->i_nlink);
	return pa_textf(capture->pool, "%s:%s",
			probe->returns ? "uretprobe" : "uprobe", row->probe);
}

static const char *describe_kprobe(struct pa_capture *capture,
				   const struct pa_probe_view *probe,
				   struct pa_event_record *row)
{
	const char *place;

	if (probe->name) {
		place = pa_text_at(capture->pool, probe->name);
		row->probe = pa_textf(capture->pool, "%s+0x%lx", place,
				      probe->offset);
	} else {
		row->probe = symbol_text(capture, probe->address, true);
	}
	if (!probe->name || probe->offset)
		place = row->probe;
	return pa_textf(capture->pool, "%s:%s",
			probe->returns ? "kretprobe" : "kprobe", place);
}

static const char *trace_kind(struct pa_capture *capture,
			      const struct trace_event_call *call,
			      struct pa_event_record *row)
{
	const struct trace_event_class *class = pa_peek(call->class);
	const char *name = pa_peek(call->name), *kind = row->pmu;
	const struct module *module = pa_trace_call_module(call);
	struct pa_probe_view probe;

	if (module)
		row->module = pa_text_at(capture->pool, module->name);
	if (pa_read_probe(call, &probe))
		kind = probe.path.dentry ?
			       describe_uprobe(capture, &probe, row) :
			       describe_kprobe(capture, &probe, row);
	/* A trace event that was made for this event alone has a meaningless name. */
	if (capture->event.attr.type != PERF_TYPE_TRACEPOINT)
		return kind;
	if (pa_peek(call->flags) & TRACE_EVENT_FL_TRACEPOINT)
		name = pa_peek(((const struct tracepoint *)name)->name);
	return pa_textf(capture->pool, "%s:%s",
			pa_text_at(capture->pool, pa_peek(class->system)),
			pa_text_at(capture->pool, name));
}

static const char *kind_of(struct pa_capture *capture,
			   struct pa_event_record *row)
{
	const struct trace_event_call *call =
		pa_event_trace_call(&capture->event);
	const struct perf_event_attr *attr = &capture->event.attr;

	if (!row->pmu)
		return "revoked";
	if (!strcmp(row->pmu, "software") &&
	    attr->config < ARRAY_SIZE(software_events))
		return software_events[attr->config];
	/* The upper half selects one of a hybrid processor's PMUs. */
	if (attr->type == PERF_TYPE_HARDWARE &&
	    (u32)attr->config < ARRAY_SIZE(hardware_events))
		return hardware_events[(u32)attr->config];
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return breakpoint_kind(capture, attr);
	if (call)
		return trace_kind(capture, call, row);
	return pa_textf(capture->pool, "%s/%s", row->pmu, row->config);
}

static __always_inline char *add_flag(char *end, bool is_set, const char *name)
{
	if (!is_set)
		return end;
	*end++ = ',';
	memcpy(end, name, strlen(name) + 1);
	return end + strlen(name);
}

#define ADD_BIT(name) (end = add_flag(end, attr->name, #name))

const char *pa_attr_flags(struct pa_capture *capture,
			  const struct perf_event_attr *attr)
{
	char *end = capture->scratch;

	ADD_BIT(disabled);
	ADD_BIT(inherit);
	ADD_BIT(pinned);
	ADD_BIT(exclusive);
	ADD_BIT(exclude_user);
	ADD_BIT(exclude_kernel);
	ADD_BIT(exclude_hv);
	ADD_BIT(exclude_idle);
	ADD_BIT(exclude_host);
	ADD_BIT(exclude_guest);
	ADD_BIT(mmap);
	ADD_BIT(mmap_data);
	ADD_BIT(mmap2);
	ADD_BIT(comm);
	ADD_BIT(task);
	ADD_BIT(freq);
	ADD_BIT(inherit_stat);
	ADD_BIT(enable_on_exec);
	ADD_BIT(context_switch);
	ADD_BIT(write_backward);
	ADD_BIT(namespaces);
	ADD_BIT(ksymbol);
	ADD_BIT(bpf_event);
	ADD_BIT(aux_output);
	ADD_BIT(cgroup);
	ADD_BIT(text_poke);
	end = add_flag(end, pa_attr_build_id(attr), "build_id");
	end = add_flag(end, pa_attr_signal_bit(attr, inherit_thread),
		       "inherit_thread");
	end = add_flag(end, pa_attr_signal_bit(attr, remove_on_exec),
		       "remove_on_exec");
	end = add_flag(end, pa_attr_signal_bit(attr, sigtrap), "sigtrap");
	end = add_flag(end, attr->sample_period, "sampling");
	end = add_flag(end, attr->sample_type & PERF_SAMPLE_CALLCHAIN,
		       "callchain");
	return end == capture->scratch ?
		       "" :
		       pa_text(capture->pool, capture->scratch + 1);
}

static void describe_program(struct pa_capture *capture,
			     struct pa_event_record *row)
{
	const struct bpf_prog *program = pa_event_program(&capture->event);
	const struct bpf_prog_aux *aux;

	if (!program)
		return;
	aux = pa_peek(program->aux);
	row->program = pa_peek(aux->id);
	row->program_name = pa_text_at(capture->pool, aux->name);
}

static const char *config_text(struct pa_pool *pool, unsigned long config)
{
	const char *text = pa_recall(pool, PA_MEMO_CONFIG, (void *)config);

	if (!text) {
		text = pa_textf(pool, "0x%lx", config);
		pa_note(pool, PA_MEMO_CONFIG, (void *)config, text);
	}
	return text;
}

/* Says what the event in capture->event counts, and how. */
void pa_capture_kind(struct pa_capture *capture, struct pa_event_record *row)
{
	const struct perf_event *event = &capture->event;
	const struct module *module = pa_peek(event->pmu->module);

	row->pmu = pa_pmu_name(capture, event->pmu);
	row->config = config_text(capture->pool, event->attr.config);
	row->kind = kind_of(capture, row);
	row->flags = pa_attr_flags(capture, &event->attr);
	if (module)
		row->module = pa_text_at(capture->pool, module->name);
	if (event->owner == PA_TOMBSTONE)
		row->handler =
			symbol_text(capture, event->overflow_handler, false);
	describe_program(capture, row);
}

/* Copies the text, since a trace's table may go before the records do. */
void pa_capture_stack(struct pa_pool *pool, s64 id,
		      const struct pa_stack *stack)
{
	struct pa_stack_record *row = pa_row_add(pool, PA_RECORD_STACK);

	row->id = id;
	row->space = PA_SPACE_KERNEL;
	row->frames = pa_text(pool, stack->text);
}
