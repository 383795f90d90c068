// SPDX-License-Identifier: GPL-2.0-only
/* Finds the watched processes in /proc. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "watch/scope.h"

#define PF_KTHREAD 0x00200000

/* False for a kernel thread, and for a process that has ended. */
static bool read_process(int pid, struct process *process)
{
	FILE *in = fopen(scratch("/proc/%d/stat", pid), "re");
	char text[1024] = "", *name, *rest;
	const char *field[20];

	if (!in)
		return false;
	text[fread(text, 1, sizeof(text) - 1, in)] = '\0';
	fclose(in);
	/* The name may hold anything, parentheses and newlines too. */
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest || !rest[1])
		return false;
	*rest = '\0';
	rest += 2;
	for (size_t i = 0; i < ARRAY_SIZE(field); i++)
		field[i] = strsep(&rest, " ") ?: "";

	/* proc(5) numbers these fields 3 higher. */
	*process = (struct process){
		.pid = pid,
		.ppid = (int)strtol(field[1], NULL, 10),
		.started = strtoull(field[19], NULL, 10),
		.leader_exited = strchr("ZX", *field[0]),
	};
	snprintf(process->comm, sizeof(process->comm), "%s", name + 1);
	return !(strtoul(field[6], NULL, 10) & PF_KTHREAD) &&
	       (!process->leader_exited || strtol(field[17], NULL, 10) > 1);
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return compare_numbers(a->pid, b->pid);
}

const struct process *scope_process(const struct scope *scope, int pid)
{
	const struct process key = { .pid = pid };

	if (!scope->processes.count)
		return NULL;
	return bsearch(&key, scope->processes.at, scope->processes.count,
		       sizeof(key), compare_processes);
}

/* Once watched, always watched: an orphan does not leave with its parent. */
static void recall(struct process *process, const struct scope *earlier)
{
	const struct process *old = scope_process(earlier, process->pid);

	if (old && old->started == process->started) {
		process->watched = old->watched;
		process->measured = old->measured;
		memcpy(process->first, old->first, sizeof(old->first));
		memcpy(process->now, old->now, sizeof(old->now));
	} else if (!earlier->root.pid) {
		process->watched = true;
	} else if (!earlier->processes.count) {
		process->watched = process->pid == earlier->root.pid;
	}
}

static void list_processes(struct scope *scope)
{
	const struct scope earlier = *scope;
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	int self = getpid();

	if (!proc || access("/proc/self", F_OK))
		fail("cannot list processes; mount /proc");
	memset(&scope->processes, 0, sizeof(scope->processes));
	while ((entry = readdir(proc))) {
		int pid = (int)strtol(entry->d_name, NULL, 10);
		struct process process;

		if (!pid || pid == self || !read_process(pid, &process))
			continue;
		recall(&process, &earlier);
		*array_add(scope->processes) = process;
	}
	closedir(proc);
	free(earlier.processes.at);
	array_sort(scope->processes, compare_processes);
}

/* One pass finds all, unless pids have wrapped around. */
static bool add_children(struct scope *scope)
{
	bool added = false;

	for_each(process, scope->processes) {
		const struct process *parent =
			scope_process(scope, process->ppid);

		if (!process->watched && parent && parent->watched) {
			process->watched = true;
			added = true;
		}
	}
	return added;
}

bool scope_update(struct scope *scope)
{
	const struct process *root;

	list_processes(scope);
	if (!scope->root.pid)
		return true;
	while (add_children(scope))
		;
	root = scope_process(scope, scope->root.pid);
	if (!root || !root->watched ||
	    (scope->root.started && scope->root.started != root->started))
		return false;
	scope->root = *root;
	return true;
}
