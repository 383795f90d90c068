// SPDX-License-Identifier: GPL-2.0-only
/* The tracer is a program of its own, so that only it needs libdw. */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "output/message.h"
#include "output/text.h"

int command_refs(int argc, char **argv)
{
	char *self = realpath("/proc/self/exe", NULL);

	argv[0] = "perfaudit-refs";
	if (self)
		execv(scratch("%s/%s", dirname(self), argv[0]), argv);
	free(self);
	execvp(argv[0], argv);
	fail("cannot run %s: %s; install it beside perfaudit", argv[0],
	     strerror(errno));
}
