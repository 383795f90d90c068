// SPDX-License-Identifier: GPL-2.0-only
/* Takes a sample, from /proc and from the module. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/text.h"
#include "watch/scope.h"

#define PERF_FILE "anon_inode:[perf_event]"
/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 0xeffffffc

void scope_choose_source(struct scope *scope)
{
	struct stat namespace;

	if (access(SNAPSHOT_LIVE_PATH, R_OK))
		scope->no_module = errno == ENOENT ?
					   "load it, with debugfs mounted" :
					   "it answers only to root";
	else if (scope->root.pid && !stat("/proc/self/ns/pid", &namespace) &&
		 namespace.st_ino != INITIAL_PID_NAMESPACE)
		scope->no_module = "it knows only the host's pids";
}

static void count_descriptors(const char *home, bool find_events,
			      int64_t *value)
{
	DIR *dir = opendir(scratch("%s/fd", home));
	const struct dirent *entry;

	if (!dir)
		return;
	value[PART_FDS] = 0;
	if (find_events)
		value[PART_EVENTS] = 0;
	while ((entry = readdir(dir))) {
		char target[sizeof(PERF_FILE) + 1] = "";

		if (*entry->d_name == '.')
			continue;
		value[PART_FDS]++;
		if (!find_events)
			continue;
		if (readlinkat(dirfd(dir), entry->d_name, target,
			       sizeof(target) - 1) < 0 &&
		    errno == EACCES) {
			value[PART_EVENTS] = ABSENT;
			find_events = false;
		} else if (!strcmp(target, PERF_FILE)) {
			value[PART_EVENTS]++;
		}
	}
	closedir(dir);
}

static void count_mappings(const char *home, bool find_rings, int64_t *value)
{
	FILE *in = fopen(scratch("%s/maps", home), "re");
	char *line = NULL, *dash;
	size_t size = 0;

	if (!in)
		return;
	value[PART_MAPS] = 0;
	if (find_rings)
		value[PART_RINGS] = 0;
	while (getline(&line, &size, in) > 0) {
		uint64_t start = strtoull(line, &dash, 16);

		value[PART_MAPS]++;
		/* A file could have that name, but not without a slash. */
		if (find_rings && strstr(line, PERF_FILE) && !strchr(line, '/'))
			value[PART_RINGS] +=
				(int64_t)(strtoull(dash + 1, NULL, 16) - start);
	}
	free(line);
	fclose(in);
}

/* Swap counts too, or a leak would seem to stop when memory runs short. */
static void count_memory(const char *home, int64_t *value)
{
	FILE *in = fopen(scratch("%s/status", home), "re");
	char *line = NULL;
	size_t size = 0;

	if (!in)
		return;
	while (getline(&line, &size, in) > 0) {
		char *kib = line;
		const char *key = strsep(&kib, ":");

		if (kib && (!strcmp(key, "RssAnon") || !strcmp(key, "VmSwap")))
			value[PART_ANON] = or_zero(value[PART_ANON]) +
					   1024 * strtoll(kib, NULL, 10);
	}
	free(line);
	fclose(in);
}

/* A main thread that has exited shows nothing, so ask the last thread. */
static const char *home_of(const struct process *process)
{
	const char *tasks = scratch("/proc/%d/task", process->pid);
	DIR *dir = process->leader_exited ? opendir(tasks) : NULL;
	const struct dirent *entry;
	long tid = process->pid;

	while (dir && (entry = readdir(dir)))
		tid = strtol(entry->d_name, NULL, 10);
	if (dir)
		closedir(dir);
	return scratch("%s/%ld", tasks, tid);
}

/* False if it ended meanwhile, which leaves any part of it counted. */
static bool measure_process(struct process *process, bool find_perf)
{
	const char *home = home_of(process);

	for (int part = 0; part < NR_PARTS; part++)
		process->now[part] = ABSENT;
	count_descriptors(home, find_perf, process->now);
	count_mappings(home, find_perf, process->now);
	count_memory(home, process->now);
	if (!known(process->now[PART_ANON]))
		return false;
	if (!process->measured)
		memcpy(process->first, process->now, sizeof(process->first));
	process->measured = true;
	return true;
}

static bool is_watched(const void *context, int pid, const char *pin)
{
	const struct scope *scope = context;
	const struct process *process = scope_process(scope, pid);

	return !scope->root.pid || (process && process->watched);
}

static bool made_event(const struct scope *scope, const struct snapshot *snap,
		       const struct event *event, double seconds)
{
	const struct event *root = event_root(snap, event);

	if (is_watched(scope, root->creator_pid, NULL) && !event_is_copy(root))
		return true;
	/* What a child left behind when it came and went between samples. */
	return !root->nr_holders && root->origin != ORIGIN_KERNEL &&
	       known(root->age_ms) && (double)root->age_ms < 1000 * seconds &&
	       !scope_process(scope, root->creator_pid);
}

void scope_count_perf(const struct scope *scope, const struct snapshot *snap,
		      struct sample *sample)
{
	bool *owned = scratch_alloc(snap->buffers.count, sizeof(*owned));
	bool *held = events_held_by(snap, (struct holder_filter){ is_watched,
								  scope });
	int64_t events = 0, pages = 0;

	for_each(event, snap->events) {
		const struct buffer *buffer =
			snapshot_buffer(snap, event->buffer);

		if (scope->root.pid && !held[event - snap->events.at] &&
		    !made_event(scope, snap, event, sample->seconds))
			continue;
		events++;
		if (buffer)
			owned[buffer - snap->buffers.at] = true;
	}
	for_each(buffer, snap->buffers)
		if (owned[buffer - snap->buffers.at] ||
		    is_watched(scope, buffer->pid, NULL))
			pages += buffer_pages(buffer);
	sample->value[PART_EVENTS] = events;
	sample->value[PART_RINGS] = snapshot_bytes(snap, pages);
}

static void ask_module(struct scope *scope, struct sample *sample)
{
	/* An unloaded module is worth one line in the report, no more. */
	struct snapshot *snap = access(SNAPSHOT_LIVE_PATH, R_OK) ?
					NULL :
					snapshot_try_load(NULL);

	/* What the first capture reports lost was lost before our time. */
	if (!snap || (!snap->header.complete && sample->seconds > 0))
		scope->records_lost = true;
	if (snap)
		scope_count_perf(scope, snap, sample);
	snapshot_free(snap);
}

static struct process find_grower(const struct scope *scope, enum part part)
{
	struct process grower = {};
	int64_t most = 0;

	for_each(process, scope->processes) {
		int64_t gain = process->now[part] - process->first[part];

		if (known(process->first[part]) && gain > most) {
			most = gain;
			grower = *process;
		}
	}
	return grower;
}

void scope_measure(struct scope *scope, struct sample *sample)
{
	size_t unreadable = 0;

	for (int part = 0; part < NR_PARTS; part++)
		sample->value[part] = ABSENT;
	for_each(process, scope->processes) {
		if (!process->watched ||
		    !measure_process(process, scope->no_module))
			continue;
		unreadable += !known(process->now[PART_MAPS]) ||
			      !known(process->now[PART_FDS]);
		for (int part = 0; part < NR_PARTS; part++)
			if (known(process->now[part]))
				sample->value[part] =
					or_zero(sample->value[part]) +
					process->now[part];
	}
	for (int part = 0; part < NR_PARTS; part++)
		if (known(sample->value[part]))
			scope->growers[part] = find_grower(scope, part);
	if (unreadable > scope->unreadable)
		scope->unreadable = unreadable;
	if (!scope->no_module)
		ask_module(scope, sample);
}
