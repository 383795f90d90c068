/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Most gets and puts are inline. So a trace reads the counts of what a call
 * reaches, and books on the call what they do while it is on its CPU.
 *
 * A window belongs to the outermost call that has one, and serves the calls in
 * that. Only its task uses it, with interrupts off: in a probe's handler, at a
 * context switch, or around RCU's callbacks.
 */
#ifndef PERFAUDIT_TRACE_WINDOW_H
#define PERFAUDIT_TRACE_WINDOW_H

#include "trace/table.h"

/* pa_windows_destroy() also undoes a failure. */
int pa_windows_create(void);
void pa_windows_destroy(void);

/* For the two ends of a call, after its probe's own handlers. */
void pa_window_enter(struct pa_call *call, struct pa_object subject);
void pa_window_leave(struct pa_call *call);

/*
 * Watches @object from now on. Its count has @got references that @call has just
 * taken. @site is where it takes them, or is about to; or 0.
 */
void pa_window_add(struct pa_call *call, struct pa_object object, int got,
		   u16 site);
/* One reference on @object that @call has taken is for an owner outside perf. */
void pa_window_hand_over(struct pa_call *call, struct pa_object object);

/* For the innermost calls of the two tasks of a context switch, or under a softirq. */
void pa_window_pause(struct pa_call *call);
void pa_window_resume(struct pa_call *call);

#endif
