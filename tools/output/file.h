/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_OUTPUT_FILE_H
#define PERFAUDIT_OUTPUT_FILE_H

#include <stddef.h>
#include <sys/types.h>

/*
 * Replaces @path with @data all at once, or fails with STATUS_TROUBLE and
 * leaves the old file whole. The new file has exactly @mode. A symbolic link
 * is followed. NULL and "-" are standard output; a device, a pipe or an open
 * descriptor such as /dev/stdout is simply written to.
 */
void file_replace(const char *path, mode_t mode, const void *data, size_t size);

#endif
