/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_SNAPSHOT_SHORTCUT_H
#define PERFAUDIT_SNAPSHOT_SHORTCUT_H

#include <json_tokener.h>

#include "snapshot/memo.h"

/*
 * Fills @record from @members, the text of a line from the comma after its
 * "record" key to its @end. False if the line is not exactly as the module
 * writes it, or has any fault: then json-c must be given all of it.
 */
bool shortcut_fill(struct kind_memo *memos, struct json_tokener *tokener,
		   const char *members, const char *end, void *record);

#endif
