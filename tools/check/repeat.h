/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a command again and again under the module's trace. */
#ifndef CHECK_REPEAT_H
#define CHECK_REPEAT_H

#include <stdint.h>

#include "lib/child.h"

/* Arms the trace until the result is closed; or says why not, and returns -1. */
int trace_arm(void);

/*
 * A warm-up and @runs more, after which snapshots have the @trace's records. It
 * stops early at a signal from the terminal. @child gets the first status that
 * is not 0. False if it could not run.
 */
bool repeat(int trace, struct child *child, int64_t runs);

#endif
