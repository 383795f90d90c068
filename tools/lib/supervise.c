// SPDX-License-Identifier: GPL-2.0-only
/* Waits for a command, and ends it with its descendants when told to. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/stepper.h"
#include "lib/supervise.h"
#include "lib/text.h"

/* From asking to killing; and from that to giving up on a task that is stuck. */
#define GRACE_SECONDS 2
#define PATIENCE_SECONDS 60
#define POLL_MS 10

static const int signals[] = { SIGALRM, SIGINT, SIGQUIT, SIGTERM, SIGHUP };

static volatile sig_atomic_t running, first_signal, escalations;

static void end_command(int number, siginfo_t *info, void *context)
{
	int error = errno;

	if (first_signal && number != SIGALRM)
		return;
	if (first_signal) {
		escalations++;
		kill(running, SIGKILL);
	} else {
		first_signal = number;
		/* The terminal has told the command too. */
		if (number == SIGALRM || info->si_code != SI_KERNEL)
			kill(running, number == SIGALRM ? SIGTERM : number);
	}
	alarm(escalations ? PATIENCE_SECONDS : GRACE_SECONDS);
	errno = error;
}

static bool is_stuck(void)
{
	return escalations >= 2;
}

static int wait_for(pid_t pid)
{
	int status;

	while (!is_stuck()) {
		pid_t ended = waitpid(-1, &status, 0);

		if (ended == pid)
			return status;
		if (ended < 0 && errno != EINTR)
			break;
	}
	return W_EXITCODE(0, SIGKILL);
}

static void kill_children(void)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	while (proc && (entry = readdir(proc))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		siginfo_t info;

		if (pid &&
		    !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT))
			kill(pid, SIGKILL);
	}
	if (proc)
		closedir(proc);
}

/* Each death hands us the next generation, whatever session it has made. */
static void kill_descendants(void)
{
	for (int ms = 0; ms < PATIENCE_SECONDS * 1000; ms += POLL_MS) {
		pid_t ended;

		kill_children();
		do {
			ended = waitpid(-1, NULL, WNOHANG | __WALL);
		} while (ended > 0);
		if (ended < 0)
			return;
		usleep(POLL_MS * 1000);
	}
}

bool child_run(struct child *child)
{
	struct sigaction action = { .sa_sigaction = end_command,
				    .sa_flags = SA_SIGINFO };
	struct sigaction usual_actions[ARRAY_SIZE(signals)];
	sigset_t usual;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(&action.sa_mask, signals[i]);
	sigprocmask(SIG_BLOCK, &action.sa_mask, &usual);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	child_start(child, &usual, child->stepper ? stepper_seize : NULL);
	running = child->pid;
	first_signal = 0;
	escalations = 0;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		sigaction(signals[i], NULL, &usual_actions[i]);
		/* As under nohup. */
		if (signals[i] != SIGHUP ||
		    usual_actions[i].sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
	alarm(child->timeout);
	sigprocmask(SIG_SETMASK, &usual, NULL);

	child->status = child->stepper ? stepper_follow(child->stepper,
							child->pid, is_stuck) :
					 wait_for(child->pid);

	/* A further signal must not go to a pid that has been reused. */
	sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
	alarm(0);
	if (first_signal)
		kill_descendants();
	child->timed_out |= first_signal == SIGALRM;
	child->interrupted |= first_signal && first_signal != SIGALRM;
	for (int number; (number = sigtimedwait(&action.sa_mask, NULL,
						&(struct timespec){ 0 })) > 0;)
		child->interrupted |= number != SIGALRM;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &usual_actions[i], NULL);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return child_executed(child);
}
