// SPDX-License-Identifier: GPL-2.0-only
/* Forks and executes, and brings the reason of a failed exec back. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/message.h"
#include "lib/text.h"

static noreturn void execute_when_told(const struct child *child, int channel)
{
	char go;

	if (read(channel, &go, 1) == 1) {
		if (child->spare_stdout)
			dup2(child->output ?: STDERR_FILENO, STDOUT_FILENO);
		execvp(child->argv[0], child->argv);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

void child_start(struct child *child, const sigset_t *mask,
		 void (*prepare)(pid_t pid))
{
	int channel[2];

	/* If this were inherited as ignored, there would be no status. */
	signal(SIGCHLD, SIG_DFL);
	child->pid =
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) ?:
			fork();
	if (child->pid < 0)
		fail("cannot start a process: %s; see 'ulimit -a'",
		     strerror(errno));
	if (!child->pid) {
		close(channel[0]);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execute_when_told(child, channel[1]);
	}
	close(channel[1]);
	child->channel = channel[0];
	if (prepare)
		prepare(child->pid);
	send(child->channel, "", 1, MSG_NOSIGNAL);
}

bool child_executed(struct child *child)
{
	int error;
	bool failed = recv(child->channel, &error, sizeof(error), 0) > 0;

	close(child->channel);
	if (failed)
		complain("cannot run %s: %s; check its name and its mode",
			 printable(child->argv[0]), strerror(error));
	return !failed;
}
