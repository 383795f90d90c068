/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the command that the user gave. */
#ifndef PERFAUDIT_LIB_CHILD_H
#define PERFAUDIT_LIB_CHILD_H

#include <signal.h>
#include <stdbool.h>

struct stepper;

struct child {
	char **argv;
	bool spare_stdout; /* its output goes to standard error */
	struct stepper *stepper; /* follows it in child_run(); may be NULL */
	pid_t pid;
	int status; /* as wait() gives it */
	bool interrupted; /* the terminal's signal came while it ran */
	int channel;
};

/*
 * Forks. The child executes with the signal @mask, once @prepare has returned
 * in the caller; @prepare may be NULL.
 */
void child_start(struct child *child, const sigset_t *mask,
		 void (*prepare)(pid_t pid));

/* Waits for the exec. If that failed, says why and returns false. */
bool child_executed(struct child *child);

/*
 * Both, and waits for its end. As with system(), the terminal's signals end
 * the child and not the caller.
 */
bool child_run(struct child *child);

#endif
