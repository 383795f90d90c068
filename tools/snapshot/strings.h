/* SPDX-License-Identifier: GPL-2.0-only */
/* A pool that keeps one copy of each text. */
#ifndef PERFAUDIT_SNAPSHOT_STRINGS_H
#define PERFAUDIT_SNAPSHOT_STRINGS_H

struct strings *strings_new(void);
const char *strings_intern(struct strings *pool, const char *text);
void strings_free(struct strings *pool);

#endif
