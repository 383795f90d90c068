// SPDX-License-Identifier: GPL-2.0-only
/* The one table of events. A row is a group, or a single event. */
#include <stdlib.h>

#include "views/events.h"

/* clang-format off */
#define COLUMNS(X)							\
	X(ID, NUMBER, "the event's id; in a group, the oldest one's")	\
	X(HOLDER, TEXT, "who keeps it alive; one of them, if several do") \
	X(PID, NUMBER, "the holder's pid")				\
	X(NS_PID, NUMBER, "the holder's pid inside its container")	\
	X(UID, NUMBER, "the holder's real uid")				\
	X(CGROUP, TEXT, "the holder's cgroup")				\
	X(KIND, TEXT, "what it counts")					\
	X(PMU, TEXT, "its PMU")						\
	X(STATE, TEXT, "active, inactive, off, error, exit, revoked or dead") \
	X(ORIGIN, TEXT, "open, inherit or kernel")			\
	X(CPU, NUMBER, "its CPU; empty for any")			\
	X(TARGET, TEXT, "the task or cgroup that it counts")		\
	X(TARGET_TID, NUMBER, "the thread that it counts")		\
	X(CREATOR, TEXT, "who opened it")				\
	X(OPENED_AT, TEXT, "the code that opened it")			\
	X(AGE, AGE, "time since then; empty if older than the module")	\
	X(FLAGS, TEXT, "attribute bits")				\
	X(PROBE, TEXT, "where its kprobe or uprobe sits")		\
	X(DELETED, FLAG, "set if the uprobe's file was deleted")	\
	X(PROGRAM, NUMBER, "id of the attached BPF program")		\
	X(MODULE, TEXT, "the module that it pins")			\
	X(PAYER, TEXT, "who paid for its ring's data area")		\
	X(BUFFER, NUMBER, "id of its ring")				\
	X(CONTEXT, NUMBER, "id of its context")				\
	X(PARENT, NUMBER, "the event that it is a copy of")		\
	X(LEADER, NUMBER, "its group's leader")				\
	X(REFCOUNT, NUMBER, "the kernel's reference count")		\
	X(OWN, FLAG, "'perfaudit refs' opened it")			\
	X(EVENTS, NUMBER, "events, without inherited copies")		\
	X(COPIES, NUMBER, "inherited copies")				\
	X(STALE, NUMBER, "those whose task or cgroup is gone")		\
	X(ACTIVE, NUMBER, "those that are counting now")		\
	X(DISABLED, NUMBER, "those that are switched off")		\
	X(PINNED, NUMBER, "those that demand a counter at all times")	\
	X(ERRORS, NUMBER, "those in the error state")			\
	X(ENABLED, AGE, "time enabled, as last stored")			\
	X(RUNNING, AGE, "time on a counter, as last stored")		\
	X(RINGS, BYTES, "ring memory; a shared ring counts once")	\
	X(STALE_RINGS, BYTES, "ring memory of stale events")		\
	X(KERNEL, BYTES, "kernel memory of events, contexts and dead tasks")

/* clang-format on */

#define AS_INDEX(name, ...) name,
#define AS_COLUMN(name, type, help) { #name, COLUMN_##type, help },

/* Up to CGROUP a group's members agree. From EVENTS on they add up. */
enum {
	COLUMNS(AS_INDEX)
};
static const struct column columns[] = { COLUMNS(AS_COLUMN) };

static int64_t amount(const struct member *member, size_t column)
{
	const struct event *event = member->event;

	switch (column) {
	case EVENTS:
		return !event_is_copy(event);
	case COPIES:
		return event_is_copy(event);
	case STALE:
		return event_is_stale(event);
	case ACTIVE:
		return event->state == STATE_ACTIVE;
	case DISABLED:
		return event->state == STATE_OFF;
	case PINNED:
		return event_has_flag(event, "pinned");
	case ERRORS:
		return event->state == STATE_ERROR;
	case ENABLED:
		return event->enabled_ns / NS_PER_MS;
	case RUNNING:
		return event->running_ns / NS_PER_MS;
	case RINGS:
		return member->ring_bytes;
	case STALE_RINGS:
		return event_is_stale(event) ? member->ring_bytes : 0;
	default:
		return member->kernel_bytes;
	}
}

static struct cell trait(const struct snapshot *snap,
			 const struct member *member, size_t column)
{
	const struct event *event = member->event;
	const struct buffer *buffer;

	switch (column) {
	case ID:
		return NUMBER(event->id);
	case HOLDER:
		return TEXT(member->keeper.name);
	case PID:
		return NUMBER(member->keeper.pid);
	case NS_PID:
		return NUMBER(task_or_blank(snap, member->keeper.pid)->ns_pid);
	case UID:
		return NUMBER(task_or_blank(snap, member->keeper.pid)->uid);
	case CGROUP:
		return TEXT(task_or_blank(snap, member->keeper.pid)->cgroup);
	case KIND:
		return TEXT(event->kind);
	case PMU:
		return TEXT(event->pmu);
	case STATE:
		return TEXT(event_state_names[event->state]);
	case ORIGIN:
		return TEXT(origin_names[event->origin]);
	case CPU:
		return NUMBER(event->cpu);
	case TARGET:
		return TEXT(describe_target(event));
	case TARGET_TID:
		return NUMBER(event->target_tid);
	case CREATOR:
		return TEXT(named(event->creator_comm, event->creator_pid));
	case OPENED_AT:
		return TEXT(describe_site(snap, member->root));
	case AGE:
		return NUMBER(event->age_ms);
	case FLAGS:
		return TEXT(event->flags);
	case PROBE:
		return TEXT(event->probe);
	case DELETED:
		return NUMBER(event->probe_deleted ? 1 : ABSENT);
	case PROGRAM:
		return NUMBER(event->program);
	case MODULE:
		return TEXT(event->module);
	case PAYER:
		buffer = snapshot_buffer(snap, event->buffer);
		return TEXT(buffer ? describe_payer(buffer, AREA_DATA) : NULL);
	case BUFFER:
		return NUMBER(event->buffer);
	case CONTEXT:
		return NUMBER(event->context);
	case PARENT:
		return NUMBER(event->parent);
	case LEADER:
		return NUMBER(event->leader);
	case REFCOUNT:
		return NUMBER(event->refcount);
	default:
		return NUMBER(event_is_ours(member->root));
	}
}

static int64_t sum(const struct member *members, size_t count, size_t column)
{
	int64_t total = 0;

	for (size_t i = 0; i < count; i++)
		total += amount(&members[i], column);
	return total;
}

static struct cell group_cell(const struct table *table, const void *row,
			      size_t column)
{
	const struct group *group = row;
	size_t compared = group->originals ?: group->count;
	struct cell cell;

	if (column >= EVENTS)
		return NUMBER(sum(group->members, group->count, column));
	cell = trait(table->context, group->members, column);
	for (size_t i = 1; column > CGROUP && i < compared; i++) {
		struct cell next =
			trait(table->context, &group->members[i], column);

		if (next.number != cell.number ||
		    compare_text(next.text, cell.text))
			return TEXT("(various)");
		/* Scratch text would not last through the loop. */
		cell = next;
	}
	return cell;
}

void events_init(struct events *events, const char *name, const char *shown)
{
	*events = (struct events){
		.table = { .name = name,
			   .columns = columns,
			   .nr_columns = ARRAY_SIZE(columns),
			   .defaults = shown,
			   .row_size = sizeof(struct group),
			   .cell = group_cell },
	};
}

int64_t events_total(const struct events *events, const char *column)
{
	return sum(events->members.at, events->members.count,
		   table_column(&events->table, column));
}

const char *events_summary(const struct events *events)
{
	const char *originals =
		counted(events_total(events, "EVENTS"), "event");
	int64_t copies = events_total(events, "COPIES");

	if (!copies)
		return originals;
	return scratch("%s and %" PRId64 " inherited %s", originals, copies,
		       copies == 1 ? "copy" : "copies");
}
