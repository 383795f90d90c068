// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the calls that get a checkpoint, and takes it. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check/checkpoints.h"

#define BUDGET_MS 60000
/* After a pause, or once a count has broken, others may be at work too. */
#define PAUSE_MS 250
#define WARY_CALLS 16

static bool begins_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Besides perf's own: BPF's, KVM's, and the files of drivers and of hotplug. */
static bool file_matters(const struct call *call, uint64_t fd, bool only_perf)
{
	static const char *const others[] = {
		"anon_inode:bpf",
		"anon_inode:kvm",
		"/sys/",
		"/proc/sys/",
	};
	char path[64], target[64] = "";

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", call->tid, (int)fd);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return false;
	for (size_t i = 0; !only_perf && i < ARRAY_SIZE(others); i++) {
		if (begins_with(target, others[i]))
			return true;
	}
	return !strcmp(target, "anon_inode:[perf_event]");
}

static bool maps_buffer(const struct snapshot *snap, const struct call *call)
{
	for_each(holder, snap->holders)
		if (holder->via == VIA_MAPPING && holder->pid == call->pid)
			return true;
	return false;
}

static bool matters(void *context, const struct call *call)
{
	const struct checkpoints *checkpoints = context;
	const struct snapshot *snap = checkpoints->latest;
	const uint64_t *args = call->args;

	if (!snap)
		return false;
	switch (call->number) {
	case SYS_read:
	case SYS_readv:
		return file_matters(call, args[0], true);
	case SYS_write:
	case SYS_ioctl:
	case SYS_close:
		return file_matters(call, args[0], false);
#ifdef SYS_dup2
	case SYS_dup2:
#endif
	case SYS_dup3:
		return file_matters(call, args[1], false);
	case SYS_mmap:
		/* s390 passes the arguments in memory. */
#ifndef __s390__
		return file_matters(call, args[4], true) ||
		       (args[3] & MAP_FIXED && maps_buffer(snap, call));
#else
		return snap->events.count;
#endif
	case SYS_munmap:
	case SYS_mremap:
	case SYS_mprotect:
	case SYS_madvise:
		return maps_buffer(snap, call);
	case SYS_prctl:
		return args[0] == PR_TASK_PERF_EVENTS_DISABLE ||
		       args[0] == PR_TASK_PERF_EVENTS_ENABLE;
	case SYS_ptrace:
		return args[0] == PTRACE_POKEUSER ||
		       args[0] == PTRACE_SETREGSET;
	default:
		return call->number < 0 || syscall_is_known(call->number);
	}
}

static void stop(struct checkpoints *checkpoints, const char *why)
{
	checkpoints->over = true;
	checkpoints->cut_short = why;
}

static void take(struct checkpoints *checkpoints)
{
	int64_t start_ms = now_ms();
	size_t mark = scratch_mark();
	struct snapshot *snap;

	if (checkpoints->over)
		return;
	snap = snapshot_capture_counts();
	if (!snap || (checkpoints->latest && !snap->header.complete)) {
		stop(checkpoints, "the module lost records");
		snapshot_free(snap);
		return;
	}
	snapshot_free(checkpoints->latest);
	checkpoints->latest = snap;
	if (history_add(&checkpoints->history, snap) &&
	    !checkpoints->has_broken) {
		checkpoints->has_broken = true;
		checkpoints->wary = WARY_CALLS;
	}
	if (checkpoints->taken && !checkpoints->taken(checkpoints))
		stop(checkpoints, NULL);
	scratch_release(mark);
	checkpoints->latest_ms = now_ms();
	checkpoints->spent_ms += checkpoints->latest_ms - start_ms;
	if (checkpoints->spent_ms > BUDGET_MS)
		stop(checkpoints,
		     "checking after each call had taken a minute");
}

static void read_comm(pid_t tid, char *comm, size_t size)
{
	char path[64];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/comm", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? 0 : read(fd, comm, size);
	/* In place of the newline. */
	comm[length > 0 ? length - 1 : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

static const char *hook_of(const struct call *call)
{
	switch (call->number) {
	case CALL_KILLED:
		return "exit";
	case CALL_32_BIT:
		return "a 32-bit system call";
	case SYS_ioctl:
		return "ioctl";
	default:
		return NULL;
	}
}

static void begins(void *context, struct call *call)
{
	struct checkpoints *checkpoints = context;
	char comm[64];
	const struct culprit culprit = {
		.hook = hook_of(call),
		.syscall = syscall_name(call->number),
		.argument = call->number == SYS_ioctl ?
				    (uint32_t)call->args[1] :
				    ABSENT,
		.result = ABSENT,
		.comm = comm,
		.pid = call->pid,
	};

	if (checkpoints->wary || checkpoints->stepper.lost_task ||
	    now_ms() - checkpoints->latest_ms > PAUSE_MS) {
		checkpoints->wary -= !!checkpoints->wary;
		take(checkpoints);
	}
	read_comm(call->tid, comm, sizeof(comm));
	call->tag = history_begin(&checkpoints->history, &culprit);
}

static bool ended(void *context, const struct call *call)
{
	struct checkpoints *checkpoints = context;

	history_end(&checkpoints->history, call->tag, call->result);
	take(checkpoints);
	return !checkpoints->over;
}

struct stepper *checkpoints_start(struct checkpoints *checkpoints)
{
	checkpoints->stepper =
		(struct stepper){ matters, begins, ended, checkpoints };
	take(checkpoints);
	return &checkpoints->stepper;
}

void checkpoints_free(struct checkpoints *checkpoints)
{
	snapshot_free(checkpoints->latest);
	history_free(&checkpoints->history);
}
