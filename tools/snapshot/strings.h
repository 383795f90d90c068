/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_STRINGS_H
#define PERFAUDIT_SNAPSHOT_STRINGS_H

#include <stddef.h>

/* A pool that keeps one copy of each text. Threads may share it. */
struct strings *strings_new(void);
const char *strings_intern(struct strings *pool, const char *text);
void strings_free(struct strings *pool);

#endif
