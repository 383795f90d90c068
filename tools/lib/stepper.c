// SPDX-License-Identifier: GPL-2.0-only
/* Stops tasks around their system calls, and passes everything else through. */
#include <errno.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "lib/message.h"
#include "lib/stepper.h"
#include "lib/text.h"

/* A call that blocks may be waiting for another task, so a turn has an end. */
#define TURN_MS 2000
#define SYSCALL_STOP (SIGTRAP | 0x80)

struct tracee {
	struct call call; /* the last that it entered */
	uint64_t ticket; /* its place in the queue; 0 unless it waits */
	pid_t awaits; /* the task that it is about to attach to */
	bool leaving; /* it is detached at its next stop */
};

struct troupe {
	struct stepper *stepper;
	ARRAY(struct tracee) tracees;
	ARRAY(struct call) running;
	uint64_t tickets;
	int64_t deadline_ms; /* of the newest running call, or of the dismissal */
	bool dismissed;
};

int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000) + now.tv_nsec / NS_PER_MS;
}

void stepper_seize(pid_t pid)
{
	const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
			     PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			     PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT;

	if (ptrace(PTRACE_SEIZE, pid, 0L, options))
		fail("cannot follow the command with ptrace: %s; leave any tracer such as "
		     "'strace -f', and check that kernel.yama.ptrace_scope is below 3",
		     strerror(errno));
}

/* Returns the process of @tid, and says whether that task has exited. */
static pid_t read_status(pid_t tid, bool *exited)
{
	char line[64];
	pid_t pid = 0;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	file = fopen(line, "re");
	*exited = false;
	while (file && !pid && fgets(line, sizeof(line), file)) {
		*exited |= !strncmp(line, "State:\tZ", 8);
		if (!strncmp(line, "Tgid:", 5))
			pid = (pid_t)strtol(line + 5, NULL, 10);
	}
	if (file)
		fclose(file);
	return pid ?: tid;
}

static struct tracee *find(const struct troupe *troupe, pid_t tid)
{
	for_each(tracee, troupe->tracees)
		if (tracee->call.tid == tid)
			return tracee;
	return NULL;
}

static struct tracee *adopt(struct troupe *troupe, pid_t tid)
{
	struct tracee *tracee = array_add(troupe->tracees);
	bool exited;

	tracee->call = (struct call){ read_status(tid, &exited), tid };
	tracee->leaving = troupe->dismissed;
	return tracee;
}

static void forget(struct troupe *troupe, struct tracee *tracee)
{
	if (tracee && troupe->tracees.at)
		*tracee = troupe->tracees.at[--troupe->tracees.count];
}

static void let_go(struct troupe *troupe, struct tracee *tracee)
{
	pid_t tid = tracee->call.tid;
	bool is_held = tracee->ticket || tracee->awaits;

	tracee->leaving = true;
	tracee->ticket = 0;
	tracee->awaits = 0;
	/* A stop that we have not yet seen may hold a signal to pass on. */
	if ((is_held && !ptrace(PTRACE_DETACH, tid, 0L, 0L)) ||
	    ptrace(PTRACE_INTERRUPT, tid, 0L, 0L))
		forget(troupe, tracee);
}

static void dismiss(struct troupe *troupe)
{
	troupe->dismissed = true;
	troupe->running.count = 0;
	troupe->deadline_ms = now_ms() + TURN_MS;
	for (size_t i = troupe->tracees.count; i-- > 0;)
		let_go(troupe, &troupe->tracees.at[i]);
}

static bool ends_process(const struct call *call)
{
	return call->number == SYS_exit_group || call->number == CALL_KILLED;
}

/* A process's first thread is the last whose death is reported. */
static void finish(struct troupe *troupe, pid_t tid, int64_t result)
{
	for_each(running, troupe->running) {
		struct call call = *running;

		if ((ends_process(&call) ? call.pid : call.tid) != tid)
			continue;
		*running = troupe->running.at[--troupe->running.count];
		call.result = result;
		if (!troupe->stepper->ended(troupe->stepper->context, &call))
			dismiss(troupe);
		return;
	}
}

/* Threads that an exit or an exec kills are part of that call. */
static bool dies_in_running_call(const struct troupe *troupe,
				 const struct call *death)
{
	for_each(call, troupe->running)
		if (call->pid == death->pid && death->number == CALL_KILLED)
			return true;
	return false;
}

static void enqueue(struct troupe *troupe, struct tracee *tracee)
{
	if (troupe->stepper->matters(troupe->stepper->context, &tracee->call))
		tracee->ticket = ++troupe->tickets;
}

/* A task can have one tracer, so a debugger gets the one that it asks for. */
static void yield_to_debugger(struct troupe *troupe, struct tracee *tracee)
{
	const uint64_t *args = tracee->call.args;
	struct tracee *wanted = find(troupe, (pid_t)args[1]);

	if (args[0] == PTRACE_TRACEME) {
		tracee->leaving = true;
		troupe->stepper->lost_task = true;
	} else if (wanted && wanted != tracee &&
		   (args[0] == PTRACE_ATTACH || args[0] == PTRACE_SEIZE)) {
		tracee->awaits = wanted->call.tid;
		troupe->stepper->lost_task = true;
		let_go(troupe, wanted);
	}
}

static void at_syscall(struct troupe *troupe, struct tracee *tracee)
{
	struct __ptrace_syscall_info info = { 0 };
	struct call *call = &tracee->call;

	ptrace(PTRACE_GET_SYSCALL_INFO, call->tid, sizeof(info), &info);
	if (info.op == PTRACE_SYSCALL_INFO_EXIT)
		finish(troupe, call->tid, info.exit.rval);
	if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
		return;
	call->number = info.arch & __AUDIT_ARCH_64BIT ? (long)info.entry.nr :
							CALL_32_BIT;
	memcpy(call->args, info.entry.args, sizeof(call->args));
	enqueue(troupe, tracee);
	if (call->number == SYS_ptrace)
		yield_to_debugger(troupe, tracee);
}

/* A thread that executes takes the id of its process's first thread. */
static void at_exec(struct troupe *troupe, pid_t tid)
{
	unsigned long former = tid;

	ptrace(PTRACE_GETEVENTMSG, tid, 0L, &former);
	if ((pid_t)former == tid)
		return;
	forget(troupe, find(troupe, (pid_t)former));
	finish(troupe, tid, ABSENT);
	for_each(call, troupe->running)
		if (call->tid == (pid_t)former)
			call->tid = tid;
}

static void at_exit(struct troupe *troupe, struct tracee *tracee)
{
	struct call *call = &tracee->call;
	bool was_waiting = tracee->ticket;

	tracee->ticket = 0;
	tracee->awaits = 0;
	if (!was_waiting &&
	    (call->number == SYS_exit || call->number == SYS_exit_group))
		return;
	call->number = CALL_KILLED;
	enqueue(troupe, tracee);
	for_each(running, troupe->running)
		if (running->tid == call->tid && !ends_process(running)) {
			finish(troupe, call->tid, ABSENT);
			break;
		}
}

static void handle_stop(struct troupe *troupe, pid_t tid, int status)
{
	struct tracee *tracee = find(troupe, tid) ?: adopt(troupe, tid);
	int event = status >> 16, signal = WSTOPSIG(status);
	long passed = event || signal == SYSCALL_STOP ? 0 : signal;

	if (tracee->leaving)
		;
	else if (signal == SYSCALL_STOP)
		at_syscall(troupe, tracee);
	else if (event == PTRACE_EVENT_EXEC)
		at_exec(troupe, tid);
	else if (event == PTRACE_EVENT_EXIT)
		at_exit(troupe, tracee);
	/* The fork is done, though a vfork() will not return for a while. */
	else if (event && event != PTRACE_EVENT_STOP)
		finish(troupe, tid, ABSENT);

	tracee = find(troupe, tid);
	if (!tracee)
		return;
	if (tracee->leaving) {
		ptrace(PTRACE_DETACH, tid, 0L, passed);
		forget(troupe, tracee);
	} else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
		ptrace(PTRACE_LISTEN, tid, 0L, 0L);
	} else if (!tracee->ticket && !tracee->awaits) {
		ptrace(PTRACE_SYSCALL, tid, 0L, passed);
	}
}

/* Resumes those that need wait no longer, and returns the first in the queue. */
static struct tracee *review_queue(struct troupe *troupe)
{
	struct tracee *first = NULL;

	for_each(tracee, troupe->tracees) {
		if (tracee->awaits ?
			    !find(troupe, tracee->awaits) :
			    tracee->ticket &&
				    dies_in_running_call(troupe,
							 &tracee->call)) {
			tracee->ticket = 0;
			tracee->awaits = 0;
			ptrace(PTRACE_SYSCALL, tracee->call.tid, 0L, 0L);
		}
		if (tracee->ticket &&
		    (!first || tracee->ticket < first->ticket))
			first = tracee;
	}
	return first;
}

/* A first thread that exits alone is not reported while others live. */
static void finish_lone_exit(struct troupe *troupe)
{
	for_each(call, troupe->running) {
		bool exited;

		read_status(call->tid, &exited);
		if (call->number == SYS_exit && exited) {
			finish(troupe, call->tid, ABSENT);
			return;
		}
	}
}

/* Starts the next call if its turn has come. Returns whether any still waits. */
static bool pass_turn(struct troupe *troupe)
{
	struct tracee *next = review_queue(troupe);

	if (!next || (troupe->running.count && now_ms() < troupe->deadline_ms))
		return next;
	finish_lone_exit(troupe);
	if (troupe->dismissed)
		return false;
	next->ticket = 0;
	troupe->stepper->begins(troupe->stepper->context, &next->call);
	*array_add(troupe->running) = next->call;
	troupe->deadline_ms = now_ms() + TURN_MS;
	ptrace(PTRACE_SYSCALL, next->call.tid, 0L, 0L);
	return review_queue(troupe);
}

/* Returns 0 if @timed and the deadline passes, and -1 if no child is left. */
static pid_t next_stop(const struct troupe *troupe, bool timed,
		       const sigset_t *children, int *status)
{
	pid_t tid;

	while (!(tid = waitpid(-1, status, __WALL | (timed ? WNOHANG : 0)))) {
		int64_t left = troupe->deadline_ms - now_ms();

		if (left <= 0)
			break;
		sigtimedwait(children, NULL,
			     &(struct timespec){ left / 1000,
						 left % 1000 * NS_PER_MS });
	}
	return tid;
}

int stepper_follow(struct stepper *stepper, pid_t pid, bool (*gives_up)(void))
{
	struct troupe troupe = { stepper };
	int status = 0, result = W_EXITCODE(0, SIGKILL);
	sigset_t children, usual;
	bool over = false;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, &usual);
	/* After the end, a task that we have not met may be stopped at its birth. */
	while (!gives_up()) {
		bool timed = pass_turn(&troupe) || over;
		pid_t tid = next_stop(&troupe, timed, &children, &status);

		if ((tid < 0 && errno != EINTR) || (!tid && over))
			break;
		if (tid <= 0)
			continue;
		if (WIFSTOPPED(status)) {
			handle_stop(&troupe, tid, status);
			continue;
		}
		forget(&troupe, find(&troupe, tid));
		finish(&troupe, tid, ABSENT);
		if (tid == pid) {
			result = status;
			over = true;
			dismiss(&troupe);
		}
	}
	sigprocmask(SIG_SETMASK, &usual, NULL);
	free(troupe.tracees.at);
	free(troupe.running.at);
	return result;
}
