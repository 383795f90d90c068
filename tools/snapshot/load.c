// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output/message.h"
#include "output/text.h"
#include "snapshot/snapshot.h"

FILE *snapshot_open(const char *path)
{
	FILE *in;

	if (path && !strcmp(path, "-"))
		return stdin;
	path = path ?: SNAPSHOT_LIVE_PATH;
	in = fopen(path, "re");
	if (!in)
		complain("cannot open %s: %s", printable(path),
			 strerror(errno));
	return in;
}

struct snapshot *snapshot_try_load(const char *path)
{
	FILE *in = snapshot_open(path);
	struct snapshot *snap;
	char *error;

	if (!in)
		return NULL;
	snap = snapshot_read(in, path ?: SNAPSHOT_LIVE_PATH, &error);
	if (in != stdin)
		fclose(in);
	if (snap) {
		snap->live = !path;
		return snap;
	}
	complain("%s", error);
	free(error);
	return NULL;
}

struct snapshot *snapshot_load(const char *path)
{
	struct snapshot *snap = snapshot_try_load(path);

	if (!snap)
		exit(STATUS_TROUBLE);
	return snap;
}
