/* SPDX-License-Identifier: GPL-2.0-only */
/* A pool that keeps one copy of each text. */
#ifndef PERFAUDIT_SNAPSHOT_STRINGS_H
#define PERFAUDIT_SNAPSHOT_STRINGS_H

/* *@pool starts as NULL, and ends with tdestroy(*pool, free). */
const char *strings_intern(void **pool, const char *text);

#endif
