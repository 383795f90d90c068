// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "commands/commands.h"
#include "output/message.h"
#include "snapshot/snapshot.h"

int print_version(void)
{
	printf("perfaudit %s (snapshot format %d)\n", PERFAUDIT_VERSION,
	       SNAPSHOT_FORMAT);
	return STATUS_CLEAN;
}
