// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps what "perfaudit clear" set aside. It is a file, since lockdown forbids
 * writing to debugfs, and since the module does not know what a finding is.
 */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks/trial.h"
#include "output/file.h"

#define DIRECTORY "/run/perfaudit"
#define CLEARED DIRECTORY "/cleared"

struct snapshot *cleared_load(const struct snapshot *now)
{
	struct snapshot *cleared;

	if (access(CLEARED, F_OK))
		return NULL;
	cleared = snapshot_try_load(CLEARED);
	if (!cleared)
		complain("nothing is set aside; run 'perfaudit clear' again");
	else if (snapshot_same_load(&cleared->header, &now->header))
		return cleared;
	snapshot_free(cleared);
	return NULL;
}

void cleared_store(const struct trial *trial, size_t findings)
{
	FILE *out;

	if (mkdir(DIRECTORY, 0700) && errno != EEXIST)
		fail("cannot create " DIRECTORY ": %s; mount a tmpfs on /run",
		     strerror(errno));
	out = file_begin(CLEARED, 0600);
	trial_save_findings(trial, findings, out);
	file_commit(out);
}

void cleared_forget(void)
{
	if (unlink(CLEARED) && errno != ENOENT)
		fail("cannot remove " CLEARED ": %s; run this as root",
		     strerror(errno));
}
