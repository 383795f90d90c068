/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the command, and follows it until its last descendant has gone. */
#ifndef REFS_COMMAND_H
#define REFS_COMMAND_H

#include "lib/child.h"
#include "refs/family.h"
#include "refs/tracer.h"

struct command {
	struct child child;
	bool ended;
	/* Told to stop while descendants were still running. */
	bool abandoned;
};

const char *command_find(const char *name);
void command_follow(struct command *command, struct tracer *tracer,
		    struct family *family);

#endif
