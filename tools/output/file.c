// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "output/file.h"
#include "output/message.h"
#include "output/text.h"

static noreturn void give_up(const char *path, int error)
{
	const char *remedy = "choose another file";

	if (error == ENOSPC || error == EDQUOT)
		remedy = "free some space or choose another file";
	else if (error == EFBIG)
		remedy = "raise 'ulimit -f' or choose another file system";
	else if (error == ENOENT)
		remedy = "create its directory first";
	else if (error == EACCES || error == EROFS)
		remedy = "choose a directory that you can write to";
	fail("cannot write %s: %s; %s", printable(path), strerror(error),
	     remedy);
}

/* Closes @fd and returns 0 or an errno. */
static int write_all(int fd, const char *data, size_t size)
{
	int error = 0;

	while (size && !error) {
		ssize_t written = write(fd, data, size);

		if (written >= 0) {
			data += written;
			size -= written;
		} else if (errno != EINTR) {
			error = errno;
		}
	}
	/* Pipes and terminals cannot be synchronised, and need not be. */
	if (!error && fsync(fd) && errno != EINVAL && errno != EROFS)
		error = errno;
	if (close(fd) && !error)
		error = errno;
	return error;
}

static const char *directory_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? scratch("%.*s", (int)(slash - path + 1), path) : "./";
}

/*
 * The name to replace, which need not exist yet; NULL if @path is not a file
 * of its own. Links in /proc stand for open descriptors, whatever they read as.
 */
static const char *final_name(const char *path)
{
	char target[PATH_MAX];
	struct statfs fs;
	struct stat status;
	ssize_t length;

	/* The kernel's walk finds loops and applies fs.protected_symlinks. */
	if (!stat(path, &status)) {
		if (!S_ISREG(status.st_mode))
			return NULL;
	} else if (errno != ENOENT) {
		give_up(path, errno);
	}
	for (int hops = 0; hops < 40; hops++) {
		length = readlink(path, target, sizeof(target));
		if (length < 0)
			return path;
		if (!statfs(directory_of(path), &fs) &&
		    fs.f_type == PROC_SUPER_MAGIC)
			return NULL;
		path = scratch("%s%.*s", *target == '/' ? "" : directory_of(path),
			       (int)length, target);
	}
	give_up(path, ELOOP);
}

static int write_beside(const char *name, mode_t mode, const void *data,
			size_t size)
{
	char *temporary = xasprintf("%s.perfaudit-XXXXXX", directory_of(name));
	int fd = mkostemp(temporary, O_CLOEXEC);
	int error = fd < 0 ? errno : 0;

	if (!error) {
		/* Some file systems have no modes; the file is still good. */
		fchmod(fd, mode);
		error = write_all(fd, data, size);
		if (!error && rename(temporary, name))
			error = errno;
		if (error)
			unlink(temporary);
	}
	free(temporary);
	return error;
}

void file_replace(const char *path, mode_t mode, const void *data, size_t size)
{
	sigset_t all, before;
	const char *name;
	int error;

	if (!path || !strcmp(path, "-")) {
		fwrite(data, 1, size, stdout);
		return;
	}
	name = final_name(path);
	if (name) {
		/* A signal waits until no temporary file is left. */
		signal(SIGXFSZ, SIG_IGN);
		sigfillset(&all);
		sigdelset(&all, SIGXFSZ);
		sigprocmask(SIG_BLOCK, &all, &before);
		error = write_beside(name, mode, data, size);
		sigprocmask(SIG_SETMASK, &before, NULL);
	} else {
		int fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);

		error = fd < 0 ? errno : write_all(fd, data, size);
	}
	if (error)
		give_up(path, error);
}
