/* SPDX-License-Identifier: GPL-2.0-only */
/* Known findings to leave out, and known gaps to accept. */
#ifndef CHECK_SUPPRESSIONS_H
#define CHECK_SUPPRESSIONS_H

#include "check/subject.h"

/*
 * Returns scratch memory, or NULL for no @path, which the others take too. Ends
 * the program with a message if the file is unusable.
 */
const struct suppressions *suppressions_read(const char *path);
bool is_suppressed(const struct suppressions *suppressions,
		   const struct member *member);
bool is_accepted(const struct suppressions *suppressions,
		 const char *not_covered);

#endif
