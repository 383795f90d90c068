/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel's stack frames as source lines, where it has debug information. */
#ifndef PERFAUDIT_LIB_FRAMES_H
#define PERFAUDIT_LIB_FRAMES_H

#include <stdbool.h>

#include "lib/debuginfo.h"
#include "lib/memory.h"

struct frames_kernel {
	const char *release; /* as uname -r prints it */
	const char *vmlinux; /* NULL: look in the usual places */
	const char *root; /* where those places and /sys are; NULL is "/" */
	/* It runs here, so a file must also have the build ID that /sys has. */
	bool running;
};

/*
 * Exits with STATUS_TROUBLE if @kernel->vmlinux is unreadable, has no debug
 * information or is of another kernel, so call it before any long work. Without
 * that file it cannot fail, and reads nothing until the first frame.
 *
 * Modules are looked for in the tree that built the vmlinux, and then in the
 * usual places. The network is never used.
 */
struct frames *frames_open(const struct frames_kernel *kernel);
void frames_close(struct frames *frames);

/*
 * @frame is one of "function+0x4c/0x120" and "function+0x4c/0x120 [module]",
 * the address after a call or a store. Returns the lines of that instruction,
 * innermost first; all but the last are in inlined functions.
 *
 * There are none if the frame has another form, has no debug information, or
 * fits several functions that differ. The result is unescaped scratch memory.
 */
struct source_lines frame_source(struct frames *frames, const char *frame);

/*
 * The same as printable scratch text, or else just the frame:
 *
 *	get_ctx at kernel/events/core.c:1188 (inlined)
 *	find_get_context at kernel/events/core.c:4851
 *	event_init at drivers/perf/arm-cci.c:1320 [arm_cci]
 */
struct words frame_text(struct frames *frames, const char *frame);

#endif
