/* SPDX-License-Identifier: GPL-2.0-only */
/* Words and JSON for the call that broke a count, and for its stacks. */
#ifndef CHECK_BLAME_H
#define CHECK_BLAME_H

#include "check/words.h"
#include "lib/frames.h"

/* Calls into perf that are alike. Text may be NULL, and numbers ABSENT. */
struct culprit {
	const char *hook; /* perf's entry point, as the module names it */
	const char *syscall; /* that the hook ran in, such as "close" */
	int64_t argument; /* an ioctl's command */
	int64_t result; /* the hook's; a negative one is an errno */
	const char *comm;
	int64_t pid, times;
	const char *frames; /* innermost first, and separated by ';' */
	bool candidate; /* it overlapped others, and one of them is at fault */
};

/* Adds "broke at", and "taken in" if it has frames. */
void blame_finding(struct finding *finding, const struct culprit *culprit);

/*
 * The two halves, for the JSON of a @finding. Each may be called again for a
 * further call or stack. Their lines go before the finding's other details.
 */
void blame_call(struct json_object *finding, const struct culprit *culprit);
void blame_stack(struct json_object *finding, const struct culprit *culprit,
		 bool is_put);

/* From now on frames get their file and line from @frames, unless it is NULL. */
void blame_use_frames(struct frames *frames);

/* A system call of this machine's, by its number; NULL for a negative one. */
const char *syscall_name(int64_t number);
/* Whether it is among those that can lead into perf. */
bool syscall_is_known(int64_t number);

#endif
