// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/message.h"
#include "output/text.h"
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
char *command_find(const char *name)
{
	char *list, *rest, *path = NULL;

	if (strchr(name, '/')) {
		if (!is_program(name))
			fail("cannot run %s: %s", printable(name),
			     access(name, F_OK) ? strerror(errno) :
						  "not an executable file");
		return xstrdup(name);
	}

	list = xstrdup(getenv("PATH") ?: "/bin:/usr/bin");
	rest = list;
	do {
		const char *directory = strsep(&rest, ":");

		if (!directory)
			fail("cannot run %s: it is not in PATH",
			     printable(name));
		free(path);
		path = xasprintf("%s/%s", *directory ? directory : ".", name);
	} while (!is_program(path));
	free(list);
	return path;
}

static void exec_when_told(const struct command *command, int channel)
{
	int error;
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	if (command->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command->path, command->argv);
	error = errno;
	send(channel, &error, sizeof(error), 0);
	_exit(EXIT_FAILURE);
}

/*
 * With @stop_at_exit, ptrace holds each process while its memory is still
 * there to be read. Returns a socket that will hold errno if the exec fails.
 */
static int start(struct command *command, const sigset_t *mask,
		 bool stop_at_exit)
{
	int channel[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel))
		fail("socketpair: %s", strerror(errno));
	command->pid = fork();
	if (command->pid < 0)
		fail("fork: %s", strerror(errno));
	if (!command->pid) {
		close(channel[0]);
		sigprocmask(SIG_SETMASK, mask, NULL);
		exec_when_told(command, channel[1]);
	}
	close(channel[1]);

	if (stop_at_exit &&
	    ptrace(PTRACE_SEIZE, command->pid, 0L, (long)TRACE_OPTIONS))
		fail("ptrace: %s; reading counts at exit needs it, so see "
		     "kernel.yama.ptrace_scope or do without the count's offset",
		     strerror(errno));
	/* A reader that waits its turn behind many threads loses records. */
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	send(channel[0], "", 1, MSG_NOSIGNAL);
	return channel[0];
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
		} else if (pid == command->pid && !command->ended) {
			command->status = status;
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
		kill(command->pid, (int)info.ssi_signo);
}

void command_follow(struct command *command, struct tracer *tracer,
		    struct family *family)
{
	struct pollfd waits[] = {
		{ .fd = -1, .events = POLLIN },
		{ .fd = tracer->ready, .events = POLLIN },
	};
	sigset_t handled, original;
	int channel, error;

	sigemptyset(&handled);
	sigaddset(&handled, SIGCHLD);
	sigaddset(&handled, SIGINT);
	sigaddset(&handled, SIGQUIT);
	sigaddset(&handled, SIGTERM);
	sigprocmask(SIG_BLOCK, &handled, &original);
	/* Were it ignored, the kernel would reap the command in silence. */
	signal(SIGCHLD, SIG_DFL);
	waits[0].fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (waits[0].fd < 0)
		fail("signalfd: %s", strerror(errno));
	prctl(PR_SET_CHILD_SUBREAPER, 1L);

	channel = start(command, &original, family->counter.size);
	while (reap(command, tracer, family) && !command->abandoned) {
		rings_drain(&tracer->rings, family_record, family);
		poll(waits, 2, -1);
		take_signal(command, waits[0].fd);
	}
	rings_drain(&tracer->rings, family_record, family);

	if (recv(channel, &error, sizeof(error), MSG_DONTWAIT) > 0)
		fail("cannot run %s: %s", printable(command->path),
		     strerror(error));
}
