/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows a child and its descendants with ptrace. The calls that matter run one
 * at a time, unless one blocks while another waits.
 */
#ifndef PERFAUDIT_LIB_STEPPER_H
#define PERFAUDIT_LIB_STEPPER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In place of a system call's number. */
enum {
	CALL_KILLED = -1, /* the process is dying of a signal */
	CALL_32_BIT = -2,
};

struct call {
	pid_t pid, tid;
	long number;
	uint64_t args[6];
	int64_t result; /* ABSENT if it has none, as for an exit */
	size_t tag; /* for the callbacks */
};

/* The calling task stands still during each callback, if it still exists. */
struct stepper {
	bool (*matters)(void *context, const struct call *call);
	void (*begins)(void *context, struct call *call);
	/* Once this returns false, all tasks run freely. */
	bool (*ended)(void *context, const struct call *call);
	void *context;
	/* Set when a debugger among the tasks has taken one of them over. */
	bool lost_task;
};

/* Call it before the child executes. Exits if ptrace is forbidden. */
void stepper_seize(pid_t pid);

/*
 * Returns the wait status of @pid, and lets go of the tasks that outlive it. It
 * reaps any child, so the caller must have no other. After a signal it asks
 * @gives_up whether to go on.
 */
int stepper_follow(struct stepper *stepper, pid_t pid, bool (*gives_up)(void));

/* CLOCK_MONOTONIC. */
int64_t now_ms(void);

#endif
