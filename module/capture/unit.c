// SPDX-License-Identifier: GPL-2.0-only
/* This directory as one unit; Kbuild says why. */
#include "capture/borrowed.c"
#include "capture/buffer.c"
#include "capture/capture.c"
#include "capture/context.c"
#include "capture/counters.c"
#include "capture/event.c"
#include "capture/journal.c"
#include "capture/kind.c"
#include "capture/pool.c"
#include "capture/status.c"
#include "capture/task.c"
#include "capture/user.c"
