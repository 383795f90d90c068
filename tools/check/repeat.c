// SPDX-License-Identifier: GPL-2.0-only
/* Drives the module's file ".trace". */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/repeat.h"
#include "lib/message.h"
#include "lib/supervise.h"

#define TRACE_PATH "/sys/kernel/debug/perfaudit/.trace"

static const char *remedy(int error)
{
	switch (error) {
	case EBUSY:
		return "another perfaudit is repeating a command; wait for it to end";
	case ENOENT:
		return "the loaded module is too old; install version " PERFAUDIT_VERSION
		       " and reload it";
	case EOPNOTSUPP:
		return "this kernel's allocators cannot be traced; dmesg says what is missing";
	case ENOMEM:
		return "lower the module's max_traced parameter";
	default:
		return "look for the reason in dmesg";
	}
}

int trace_arm(void)
{
	int trace = open(TRACE_PATH, O_RDONLY | O_CLOEXEC);

	if (trace < 0)
		complain("cannot open " TRACE_PATH ": %s; %s", strerror(errno),
			 remedy(errno));
	return trace;
}

/* Offset 0 ends a round, and any other finishes the trace. */
static bool tell(int trace, off_t offset)
{
	char answer[32];

	if (pread(trace, answer, sizeof(answer), offset) >= 0)
		return true;
	complain("cannot read " TRACE_PATH ": %s; %s", strerror(errno),
		 remedy(errno));
	return false;
}

bool repeat(int trace, struct child *child, int64_t runs)
{
	int status = 0;

	for (int64_t run = 0; run <= runs && !child->interrupted; run++) {
		if (!child_run(child) || !tell(trace, 0))
			return false;
		/* Following one run is enough, since they are alike. */
		child->stepper = NULL;
		status = status ?: child->status;
	}
	child->status = status;
	return tell(trace, 1);
}
