// SPDX-License-Identifier: GPL-2.0-only
/* Words for what a site of the trace has left. */
#include "report/explain.h"
#include "rules/items.h"

#define FRAMES_LISTED 6

static const char *const nouns[] = {
	[TAKEN_KMALLOC] = "allocation",
	[TAKEN_SLAB] = "slab object",
	[TAKEN_PAGE] = "page allocation",
	[TAKEN_PERCPU] = "per-CPU allocation",
	[TAKEN_VMALLOC] = "vmalloc area",
	[TAKEN_INSN_SLOT] = "kprobe instruction slot",
	[TAKEN_DESCRIPTOR] = "reserved descriptor",
	[TAKEN_MODULE] = "module reference",
	[TAKEN_TASK] = "task reference",
	[TAKEN_PID_NAMESPACE] = "pid namespace reference",
	[TAKEN_USER] = "user reference",
	[TAKEN_MM] = "address space reference",
	[TAKEN_FILE] = "file reference",
	[TAKEN_PATH] = "path reference",
	[TAKEN_PROGRAM] = "BPF program reference",
	[TAKEN_MM_STRUCT] = "mm_struct reference",
	[TAKEN_TRACE_EVENT] = "trace event reference",
	[TAKEN_CALLCHAIN] = "callchain buffer reference",
	[TAKEN_PID] = "pid reference",
	[TAKEN_CRED] = "credentials reference",
	[TAKEN_NAMESPACE] = "namespace reference",
	[TAKEN_CGROUP] = "cgroup reference",
	[TAKEN_MOUNT] = "mount reference",
	[TAKEN_INODE] = "inode reference",
	[TAKEN_MAP] = "BPF map reference",
	[TAKEN_LINK] = "BPF link reference",
	[TAKEN_TRACEPOINT] = "tracepoint probe",
	[TAKEN_STATIC_KEY] = "static key reference",
	[TAKEN_VARIABLE] = "reference",
	[TAKEN_PMU_TYPE] = "PMU type number",
	[TAKEN_KERNEL_COUNTER] = "kernel counter",
};

static const char *amount_words(enum taken taken, int64_t count, int64_t bytes)
{
	return scratch("%s%s%s", counted(llabs(count), nouns[taken]),
		       count < 0 ? " too few" : "",
		       bytes ? scratch(", %s in all", human_bytes(bytes)) : "");
}

const char *site_words(const struct aside *aside)
{
	static const char *const why[] = {
		[REMARK_BLURRED_SITE] = "others move that count too",
		[REMARK_SHARED_COUNT] = "other tasks ran at the time",
		[REMARK_RARE_SITE] = "too rare to judge",
		[REMARK_FIRST_USE] = "a first use",
		[REMARK_REPLACED] = "only the last run's is kept",
	};
	const struct site *site = aside->evidence;
	const struct leftover *leftover = site->first.leftover;
	const char *stack = NULL;

	for (size_t i = 0; i < site->first.stack.count && i < FRAMES_LISTED;
	     i++)
		stack = join(stack, " < ", site->first.stack.at[i].text);
	return scratch("%s, left by %" PRId64 " of %s (%s); %s in %s",
		       join(amount_words(leftover->taken, site->count,
					 site->bytes),
			    " on ", leftover->name),
		       site->runs_that_left, counted(site->runs, "run"),
		       why[aside->remark], site->count < 0 ? "put" : "taken",
		       stack ?: leftover->hook);
}

void explain_site(struct entry *entry)
{
	const struct site *site = entry->reading->record;
	const struct leftover *leftover = site->first.leftover;
	struct json_object *each = json_put_object(entry->json, "per_run");
	int64_t runs = site->runs_that_left;
	int64_t count = (site->count + sign_of(site->count) * runs / 2) / runs;
	int64_t bytes = site->bytes / runs;

	json_put_number(each, "count", count);
	json_put_number(each, "bytes", bytes);
	json_put_number(each, "event", site->warm_up_event);
	json_put_number(each, "runs", runs);
	json_put_number(each, "of_runs", site->runs);
	headline(entry, "%s %s%s",
		 runs == site->runs ?
			 "each run leaves" :
			 scratch("%" PRId64 " of %" PRId64 " runs each left",
				 runs, site->runs),
		 site->count % runs ? "about " : "",
		 amount_words(leftover->taken, count, bytes));
	if (leftover->name)
		detail(entry, "on", "%s, which has %s",
		       known(leftover->tid) ?
			       task_words(leftover->name, leftover->tid) :
			       leftover->name,
		       counted(or_zero(leftover->refs), "reference"));
	if (leftover->is_inline && site->first.stack.count)
		detail(entry, "inline",
		       "only the count was seen; it moved in %s() or in what that calls",
		       site->first.stack.at->function);
}
