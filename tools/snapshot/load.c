// SPDX-License-Identifier: GPL-2.0-only
/* Opens a snapshot, and explains why the live one cannot be had. */
#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "snapshot/snapshot.h"

#define DEBUGFS "/sys/kernel/debug"
#define LOCKDOWN "/sys/kernel/security/lockdown"

/* The first line of a small file as scratch text; "" if there is none. */
static const char *setting(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[128] = "";

	if (file) {
		if (!fgets(line, sizeof(line), file))
			*line = '\0';
		fclose(file);
	}
	return scratch("%.*s", (int)strcspn(line, "\n"), line);
}

static const char *why_not_loaded(void)
{
	const char *lockdown = setting(LOCKDOWN);

	if (strstr(lockdown, "[confidentiality]"))
		return "the module is not loaded, and refuses to load under "
		       "confidentiality lockdown; boot with "
		       "lockdown=integrity";
	if (strstr(lockdown, "[integrity]") ||
	    *setting("/sys/module/module/parameters/sig_enforce") == 'Y')
		return "the module is not loaded; run 'modprobe perfaudit'. "
		       "This kernel takes only signed modules: if it rejects "
		       "the signature (\"Key was rejected by service\", "
		       "\"Operation not permitted\"), enrol DKMS's key with "
		       "'mokutil --import /var/lib/dkms/mok.pub' and reboot";
	return "the module is not loaded; run 'modprobe perfaudit'";
}

static const char *why_not_live(int error)
{
	struct statfs fs;

	if (geteuid())
		return "only root may read the kernel's state; use sudo, or give a saved snapshot";
	if (error == EPERM)
		return "the kernel forbids reading debugfs; see whether " LOCKDOWN
		       " shows confidentiality lockdown, and boot with lockdown=integrity";
	if (error == EACCES)
		return "permission to read " SNAPSHOT_LIVE_PATH
		       " is denied; run as the host's root, outside any container";
	if (error != ENOENT)
		return scratch("cannot open " SNAPSHOT_LIVE_PATH
			       ": %s; look for the reason in dmesg, and try again",
			       strerror(error));
	if (statfs(DEBUGFS, &fs))
		return "there is no " DEBUGFS
		       "; mount sysfs, or use a kernel with CONFIG_DEBUG_FS "
		       "and without debugfs=off";
	if (fs.f_type != DEBUGFS_MAGIC)
		return "debugfs is not mounted; run 'mount -t debugfs none " DEBUGFS
		       "'";
	if (access("/sys/module/perfaudit", F_OK))
		return why_not_loaded();
	return scratch("the module (version %s) offers no " SNAPSHOT_LIVE_PATH
		       "; let it finish loading, or install version " PERFAUDIT_VERSION
		       " and reload it",
		       printable(setting("/sys/module/perfaudit/version")));
}

FILE *snapshot_open(const char *path)
{
	FILE *in;
	int error;

	if (path && !strcmp(path, "-"))
		return stdin;
	in = fopen(path ?: SNAPSHOT_LIVE_PATH, "re");
	if (in)
		return in;
	error = errno;
	if (!path || !strcmp(path, SNAPSHOT_LIVE_PATH))
		complain("%s", why_not_live(error));
	else
		complain("cannot open %s: %s; %s", printable(path),
			 strerror(error),
			 error == EACCES ?
				 "snapshots are private, so use sudo or change the file's owner" :
				 "check the name");
	return NULL;
}

struct snapshot *snapshot_consume(FILE *in, const char *path, FILE *copy)
{
	const char *name = path ?: SNAPSHOT_LIVE_PATH;
	struct snapshot *snap;
	char *error;

	snap = snapshot_read(in, in == stdin ? "standard input" : name, copy,
			     &error);
	if (in != stdin)
		fclose(in);
	if (snap)
		snap->live = !path;
	else
		complain("%s", error);
	free(error);
	return snap;
}

struct snapshot *snapshot_try_load(const char *path)
{
	FILE *in = snapshot_open(path);

	return in ? snapshot_consume(in, path, NULL) : NULL;
}

struct snapshot *snapshot_load(const char *path)
{
	struct snapshot *snap = snapshot_try_load(path);

	if (!snap)
		exit(STATUS_TROUBLE);
	return snap;
}
