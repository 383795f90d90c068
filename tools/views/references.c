// SPDX-License-Identifier: GPL-2.0-only
/* Everything that keeps an event alive, one row each, and its remedy. */
#include <stdlib.h>
#include <string.h>

#include "views/events.h"

#define REMEDIES_SHOWN 3

enum {
	EVENT,
	VIA,
	COUNT,
	PID,
	NS_PID,
	COMM,
	CGROUP,
	FD,
	CLOEXEC,
	BPF_ID,
	SLOT,
	PIN,
	DETAIL,
	RELEASE,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	{ "EVENT", COLUMN_NUMBER, "the event's id" },
	{ "VIA", COLUMN_TEXT, "the kind of reference" },
	{ "COUNT", COLUMN_NUMBER, "references that the row stands for" },
	{ "PID", COLUMN_NUMBER, "the process that has it" },
	{ "NS_PID", COLUMN_NUMBER, "its pid inside its container" },
	{ "COMM", COLUMN_TEXT, "its name" },
	{ "CGROUP", COLUMN_TEXT, "its cgroup" },
	{ "FD", COLUMN_NUMBER, "the descriptor" },
	{ "CLOEXEC", COLUMN_FLAG, "exec closes it" },
	{ "BPF_ID", COLUMN_NUMBER, "id of the link or map" },
	{ "SLOT", COLUMN_NUMBER, "index in the map" },
	{ "PIN", COLUMN_TEXT, "path within a BPF file system" },
	{ "DETAIL", COLUMN_TEXT, "the rest in words" },
	{ "RELEASE", COLUMN_TEXT, "how to make it let go" },
};

/* The row being written. */
struct writer {
	struct sheet *sheet;
	const struct snapshot *snap;
	const struct event *event;
	struct cell row[NR_COLUMNS];
};

/* Returns the name of the process. */
static const char *begin(struct writer *writer, const char *via, int pid)
{
	const struct task *task = task_or_blank(writer->snap, pid);
	struct cell *row = writer->row;

	for (size_t i = 0; i < NR_COLUMNS; i++)
		row[i] = NUMBER(ABSENT);
	row[EVENT] = NUMBER(writer->event->id);
	row[VIA] = TEXT(via);
	row[COUNT] = NUMBER(1);
	row[PID] = NUMBER(pid);
	row[NS_PID] = NUMBER(task->ns_pid);
	row[COMM] = TEXT(task->comm);
	row[CGROUP] = TEXT(task->cgroup);
	return named(task->comm, pid);
}

static void end(struct writer *writer, const char *detail, const char *release)
{
	writer->row[DETAIL] = TEXT(detail);
	writer->row[RELEASE] = TEXT(release);
	sheet_add(writer->sheet, writer->row);
}

static void add_descriptor(struct writer *writer, const char *via, int pid,
			   int fd, bool cloexec, const char *detail)
{
	const char *process = begin(writer, via, pid);

	writer->row[FD] = NUMBER(fd);
	writer->row[CLOEXEC] = NUMBER(cloexec);
	end(writer, detail,
	    scratch("make %s close its descriptors, or end it",
		    process ?: "?"));
}

static const char *bpf_object(const struct holder *holder)
{
	return scratch("%s %" PRId64,
		       holder->via == VIA_BPF_LINK ? "link" : "map",
		       holder->bpf_id);
}

static void add_bpf_keeper(struct writer *writer, const struct holder *holder,
			   const struct bpf_reference *reference)
{
	const char *object = bpf_object(holder);

	if (!reference->pin) {
		add_descriptor(writer, "bpf_fd", reference->pid, reference->fd,
			       reference->cloexec, scratch("keeps %s", object));
		return;
	}
	begin(writer, "bpf_pin", ABSENT);
	writer->row[BPF_ID] = NUMBER(holder->bpf_id);
	writer->row[PIN] = TEXT(reference->pin);
	end(writer,
	    scratch("keeps %s at %s; a pin is no leak", object, reference->pin),
	    scratch("remove %s from the BPF file system, usually /sys/fs/bpf",
		    reference->pin));
}

/* @listed marks the links and maps whose own holders have their rows. */
static void add_bpf(struct writer *writer, const struct holder *holder,
		    bool *listed)
{
	const struct event *event = writer->event;
	const char *object = bpf_object(holder);
	size_t count;
	const struct bpf_reference *first =
		snapshot_bpf_references(writer->snap, holder, &count);

	begin(writer, via_names[holder->via], ABSENT);
	writer->row[BPF_ID] = NUMBER(holder->bpf_id);
	writer->row[SLOT] = NUMBER(holder->slot);
	if (holder->via == VIA_BPF_LINK)
		end(writer,
		    scratch("%s runs program %" PRId64 " (%s)", object,
			    or_zero(event->program), event->program_name ?: ""),
		    count ? NULL :
			    scratch("find what keeps BPF %s with bpftool",
				    object));
	else
		end(writer,
		    scratch("%s (%s) slot %d%s, %s", object,
			    holder->bpf_name ?: "", holder->slot,
			    holder->preserved ? ", preserved" : "",
			    known(event->buffer) ? "ring attached" : "no ring"),
		    scratch("free the map, or empty its slots: bpftool map delete id %" PRId64
			    " key ...",
			    holder->bpf_id));
	if (!count || listed[first - writer->snap->bpf_references.at])
		return;
	listed[first - writer->snap->bpf_references.at] = true;
	for (size_t i = 0; i < count; i++)
		add_bpf_keeper(writer, holder, &first[i]);
}

static void add_holder(struct writer *writer, const struct holder *holder,
		       bool *listed)
{
	const char *process;

	if (holder->via == VIA_FD) {
		add_descriptor(writer, "fd", holder->pid, holder->fd,
			       holder->cloexec,
			       known(holder->tid) ?
				       scratch("table of thread %d",
					       holder->tid) :
				       NULL);
	} else if (holder->via == VIA_BPF_LINK || holder->via == VIA_BPF_MAP) {
		add_bpf(writer, holder, listed);
	} else {
		process = begin(writer, via_names[holder->via], holder->pid);
		end(writer,
		    scratch("%s area, %s", area_names[holder->area],
			    counted(or_zero(holder->pages), "page")),
		    scratch("make %s unmap its rings, or end it",
			    process ?: "?"));
	}
}

static void add_untraced(struct writer *writer)
{
	const struct event *event = writer->event;
	int64_t count = 1;

	if (event->nr_holders)
		count = or_zero(event->holders->file_refs) - event->nr_holders;
	if (count <= 0)
		return;
	begin(writer, "untraced", ABSENT);
	writer->row[COUNT] = NUMBER(count);
	end(writer,
	    scratch("%s%s not visible", event->nr_holders ? "" : "at least ",
		    counted(count, "holder")),
	    "look for a descriptor in a socket's queue, in io_uring or in a blocked call");
}

static void add_event(struct writer *writer, bool *listed)
{
	const struct event *event = writer->event;
	struct keeper keeper;

	for (size_t i = 0; i < event->nr_holders; i++)
		add_holder(writer, &event->holders[i], listed);
	/* Its name is scratch text, which would not outlast many rows. */
	keeper = event_keeper(writer->snap, event);
	if (event->state >= STATE_DEAD || event_is_copy(event)) {
		begin(writer, "none", ABSENT);
		writer->row[COUNT] = NUMBER(0);
		end(writer, "being opened or freed",
		    "run 'perfaudit check' if it stays");
	} else if (event_is_ptrace(event)) {
		begin(writer, "ptrace", keeper.pid);
		end(writer, "a debug register, kept even when cleared",
		    scratch("end %s, or let it exec",
			    describe_target(event) ?: "the thread"));
	} else if (event->origin == ORIGIN_KERNEL) {
		begin(writer, "kernel", ABSENT);
		end(writer, keeper.name,
		    strstr(keeper.name, "watchdog") ?
			    "sysctl kernel.nmi_watchdog=0" :
			    scratch("stop or unload its owner (%s)",
				    keeper.name));
	} else {
		add_untraced(writer);
	}
}

void references_init(struct sheet *references)
{
	*references = (struct sheet)
		SHEET("references", columns,
		      "EVENT,VIA,PID,NS_PID,COMM,FD,CLOEXEC,DETAIL,CGROUP");
}

void references_add(struct sheet *references, const struct snapshot *snap,
		    const struct events *events)
{
	bool *listed = xcalloc(snap->bpf_references.count, sizeof(bool));
	bool *done = xcalloc(snap->events.count, sizeof(bool));
	struct writer writer = { references, snap };

	for_each(group, events->groups) {
		for (size_t i = 0; i < group->count; i++) {
			writer.event = group->members[i].root;
			if (!done[writer.event - snap->events.at])
				add_event(&writer, listed);
			done[writer.event - snap->events.at] = true;
		}
	}
	free(listed);
	free(done);
}

void references_add_internal(struct sheet *references,
			     const struct snapshot *snap,
			     const struct event *event)
{
	struct writer writer = { references, snap, event };

	if (event->pending_work) {
		begin(&writer, "task_work", event->target_pid);
		end(&writer, "a signal waits for the task to leave the kernel",
		    NULL);
	}
	for_each(other, snap->events) {
		if (other->aux_event == event->id) {
			begin(&writer, "aux_event", ABSENT);
			end(&writer,
			    scratch("event %" PRId64 " uses its AUX area",
				    other->id),
			    NULL);
		}
		if (other->parent == event->id) {
			begin(&writer, "copy", other->target_pid);
			end(&writer,
			    scratch("event %" PRId64 " on %s", other->id,
				    describe_target(other) ?: "?"),
			    NULL);
		}
	}
}

static int compare_remedies(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void references_print(struct view *view, const struct sheet *references)
{
	ARRAY(const char *) remedies = { 0 };
	size_t distinct = 0;

	view_last_table(view, "Kept alive by:", &references->table);
	for (size_t i = RELEASE; i < references->cells.count; i += NR_COLUMNS)
		if (references->cells.at[i].text)
			*array_add(remedies) = references->cells.at[i].text;
	array_sort(remedies, compare_remedies);
	if (remedies.count)
		view_say(view, "\nTo release:");
	for_each(remedy, remedies) {
		if (remedy > remedies.at && !strcmp(remedy[-1], *remedy))
			continue;
		if (++distinct <= REMEDIES_SHOWN || view->option[OPT_ALL])
			view_say(view, "  %s", printable(*remedy));
	}
	if (distinct > REMEDIES_SHOWN && !view->option[OPT_ALL])
		view_say(view, "  ... and %zu more", distinct - REMEDIES_SHOWN);
	free(remedies.at);
}
