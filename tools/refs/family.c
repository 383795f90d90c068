// SPDX-License-Identifier: GPL-2.0-only
/* Tracks processes and their mappings from perf records. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/memory.h"
#include "refs/family.h"
#include "refs/hook.h"
#include "refs/rings.h"

/* The most that kernel.pid_max can be set to. */
#define MAX_PIDS (1 << 22)

struct mapping {
	uint64_t start, size, offset;
	struct image *image;
};

struct process {
	uint32_t pid;
	unsigned int threads;
	struct space *space;
	/* Executable mappings; a later one hides an earlier one. */
	ARRAY(struct mapping) mappings;
};

/* The records, after their header, as perf_event_open(2) lays them out. */
struct task_record {
	uint32_t pid, ppid, tid, ptid;
};

struct mmap_record {
	uint32_t pid, tid;
	uint64_t start, size, offset;
	char path[];
};

struct sample_record {
	struct sample_id id;
	uint32_t size;
	char hit[sizeof(struct hit)];
};

struct count_source {
	pid_t pid;
	struct count_field counter;
};

static int compare_pids(const void *a, const void *b)
{
	const struct process *x = a, *y = b;

	return (x->pid > y->pid) - (x->pid < y->pid);
}

static struct process *find(const struct family *family, uint32_t pid)
{
	const struct process key = { .pid = pid };
	struct process **found = tfind(&key, &family->processes, compare_pids);

	return found ? *found : NULL;
}

static void close_process(void *data)
{
	struct process *process = data;

	space_close(process->space);
	free(process->mappings.at);
	free(process);
}

static void end(struct family *family, uint32_t pid)
{
	struct process *process = find(family, pid);

	if (!process)
		return;
	tdelete(process, &family->processes, compare_pids);
	close_process(process);
}

static void begin(struct family *family, uint32_t pid,
		  const struct process *parent)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->pid = pid;
	process->threads = 1;
	process->space =
		space_open(&family->ledger, parent ? parent->space : NULL);
	if (parent)
		for_each(mapping, parent->mappings)
			*array_add(process->mappings) = *mapping;
	must(tsearch(process, &family->processes, compare_pids));
}

static void on_fork(struct family *family, const struct task_record *task)
{
	struct process *parent = find(family, task->ppid);

	if (task->pid != task->tid) {
		if (parent)
			parent->threads++;
		return;
	}
	if (task->pid >= MAX_PIDS)
		return;

	end(family, task->pid);
	clrbit(family->members, task->pid);
	if (parent)
		begin(family, task->pid, parent);
	if (parent || task->ppid == family->founder) {
		setbit(family->members, task->pid);
		family->nr_processes++;
	}
}

static void on_task_exit(struct family *family, const struct task_record *task)
{
	struct process *process = find(family, task->pid);

	if (process && !--process->threads)
		end(family, task->pid);
}

/* Goes by the pid, since perf reports an exit before a set-uid exec. */
static void on_exec(struct family *family, uint32_t pid)
{
	if (pid >= MAX_PIDS || isclr(family->members, pid))
		return;
	end(family, pid);
	begin(family, pid, NULL);
}

static void on_mmap(struct family *family, const struct mmap_record *map)
{
	struct process *process = find(family, map->pid);
	bool is_file = map->path[0] == '/' && map->path[1] != '/';
	size_t kept = 0;

	if (!process)
		return;
	/* No record tells of an unmapping; drop what this one covers. */
	for_each(old, process->mappings)
		if (old->start < map->start ||
		    old->start + old->size > map->start + map->size)
			process->mappings.at[kept++] = *old;
	process->mappings.count = kept;
	if (!is_file)
		return;

	*array_add(process->mappings) =
		(struct mapping){ map->start, map->size, map->offset,
				  image_get(map->path) };
}

static struct site *site_of(const struct process *process,
			    const struct probe *probe, uint64_t caller)
{
	for (size_t i = process->mappings.count; i--;) {
		const struct mapping *map = &process->mappings.at[i];

		if (caller - map->start < map->size)
			return site_get(probe, map->image,
					caller - map->start + map->offset);
	}
	return site_get(probe, NULL, 0);
}

static int64_t count_in(const struct hit *hit, struct count_field counter)
{
	return counter.size == sizeof(int32_t) ? hit->count32 : hit->count64;
}

static void on_hit(struct family *family, const struct sample_record *sample)
{
	const struct process *process = find(family, sample->id.pid);
	struct call call;
	struct hit hit;

	if (!process)
		return;
	memcpy(&hit, sample->hit, sizeof(hit));
	call = (struct call){
		.site = site_of(process, &family->probes->probe[hit.probe],
				hit.caller),
		.object = hit.object,
		.count = hit.count_error ? COUNT_UNREAD :
					   count_in(&hit, family->counter),
		.tid = sample->id.tid,
		.stack = hit.stack,
	};
	space_record(process->space, &call);
}

void family_record(const struct perf_event_header *record, void *data)
{
	const void *body = record + 1;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		on_hit(data, body);
		break;
	case PERF_RECORD_MMAP:
		on_mmap(data, body);
		break;
	case PERF_RECORD_FORK:
		on_fork(data, body);
		break;
	case PERF_RECORD_EXIT:
		on_task_exit(data, body);
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			on_exec(data, *(const uint32_t *)body);
		break;
	}
}

static int64_t read_count(uint64_t object, void *data)
{
	const struct count_source *source = data;
	struct hit hit = {};
	const struct iovec to = { &hit.count64, source->counter.size };
	const struct iovec from = {
		(void *)(uintptr_t)(object + source->counter.offset),
		source->counter.size,
	};

	if (process_vm_readv(source->pid, &to, 1, &from, 1, 0) >= 0)
		return count_in(&hit, source->counter);
	/* Memory that went back to the kernel holds no object. */
	return errno == EFAULT ? 0 : COUNT_UNREAD;
}

/* @pid must be stopped, and its records handled. */
void family_read_counts(struct family *family, pid_t pid)
{
	struct count_source source = { pid, family->counter };
	const struct process *process = find(family, pid);

	if (process)
		space_read_counts(process->space, read_count, &source);
}

/* Settles the processes whose end was not seen. */
void family_close(struct family *family)
{
	tdestroy(family->processes, close_process);
	family->processes = NULL;
	free(family->members);
}

void family_init(struct family *family, const struct probes *probes,
		 struct count_field counter)
{
	*family = (struct family){
		.probes = probes,
		.counter = counter,
		.founder = getpid(),
		.members = xcalloc(MAX_PIDS / NBBY, 1),
	};
	ledger_init(&family->ledger);
}
