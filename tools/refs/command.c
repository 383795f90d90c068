// SPDX-License-Identifier: GPL-2.0-only
/* Runs the command, under ptrace if counts are read, and drains its records. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "refs/command.h"

#define TRACE_OPTIONS \
	(PTRACE_O_TRACEEXIT | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK)

static bool is_program(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) &&
	       !access(path, X_OK);
}

/* The file is needed before it runs, to look for the functions in it. */
const char *command_find(const char *name)
{
	char *rest = scratch("%s", getenv("PATH") ?: "/bin:/usr/bin");

	if (strchr(name, '/')) {
		if (!is_program(name))
			fail("cannot run %s: %s", printable(name),
			     access(name, F_OK) ? strerror(errno) :
						  "not an executable file");
		return name;
	}
	while (rest) {
		const char *directory = strsep(&rest, ":");
		const char *path =
			scratch("%s/%s", *directory ? directory : ".", name);

		if (is_program(path))
			return path;
	}
	fail("cannot run %s: it is not in PATH", printable(name));
}

/* A reader that waits its turn behind many threads loses records. */
static void get_ahead(pid_t child)
{
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
}

/* Holds each process at its exit, while its memory is still there to be read. */
static void seize(pid_t child)
{
	if (ptrace(PTRACE_SEIZE, child, 0L, (long)TRACE_OPTIONS))
		fail("ptrace: %s; reading counts at exit needs it, so see "
		     "kernel.yama.ptrace_scope or do without the count's offset",
		     strerror(errno));
	get_ahead(child);
}

/* Lets a process go on as it would have done without ptrace. */
static void resume(pid_t pid, int status)
{
	long signal = WSTOPSIG(status);
	int event = status >> 16;

	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, pid, 0L, 0L);
	else
		ptrace(PTRACE_CONT, pid, 0L, event ? 0L : signal);
}

/* Returns false when nobody is left to wait for. */
static bool reap(struct command *command, struct tracer *tracer,
		 struct family *family)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (status >> 16 == PTRACE_EVENT_EXIT) {
			rings_drain(&tracer->rings, family_record, family);
			family_read_counts(family, pid);
		}
		if (WIFSTOPPED(status)) {
			resume(pid, status);
		} else if (pid == command->child.pid && !command->ended) {
			command->child.status = status;
			command->ended = true;
		}
	}
	return !pid;
}

/* A signal is meant for the command; once that has gone, it ends the wait. */
static void take_signal(struct command *command, int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info) ||
	    info.ssi_signo == SIGCHLD)
		return;
	if (command->ended)
		command->abandoned = true;
	else if (info.ssi_code != SI_KERNEL) /* the terminal told it already */
		kill(command->child.pid, (int)info.ssi_signo);
}

void command_follow(struct command *command, struct tracer *tracer,
		    struct family *family)
{
	struct pollfd waits[] = {
		{ .fd = -1, .events = POLLIN },
		{ .fd = tracer->ready, .events = POLLIN },
	};
	sigset_t handled, original;

	sigemptyset(&handled);
	sigaddset(&handled, SIGCHLD);
	sigaddset(&handled, SIGINT);
	sigaddset(&handled, SIGQUIT);
	sigaddset(&handled, SIGTERM);
	sigprocmask(SIG_BLOCK, &handled, &original);
	waits[0].fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (waits[0].fd < 0)
		fail("signalfd: %s", strerror(errno));
	prctl(PR_SET_CHILD_SUBREAPER, 1L);

	child_start(&command->child, &original,
		    family->counter.size ? seize : get_ahead);
	while (reap(command, tracer, family) && !command->abandoned) {
		rings_drain(&tracer->rings, family_record, family);
		poll(waits, 2, -1);
		take_signal(command, waits[0].fd);
	}
	rings_drain(&tracer->rings, family_record, family);

	/* Not earlier: a traced child may need us to get as far as its exec. */
	if (!child_executed(&command->child))
		exit(STATUS_TROUBLE);
}
