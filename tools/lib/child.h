/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the command that the user gave. */
#ifndef PERFAUDIT_LIB_CHILD_H
#define PERFAUDIT_LIB_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct stepper;

struct child {
	char **argv;
	bool spare_stdout; /* its output goes to @output, or to standard error */
	int output;
	int64_t timeout; /* of child_run(), in seconds; or 0 */
	struct stepper *stepper; /* follows it in child_run(); may be NULL */
	pid_t pid;
	int status; /* as wait() gives it */
	bool interrupted; /* a signal told us to stop while it ran */
	bool timed_out;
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

#endif
