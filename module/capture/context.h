/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of contexts and PMU contexts. */
#ifndef PERFAUDIT_CAPTURE_CONTEXT_H
#define PERFAUDIT_CAPTURE_CONTEXT_H

#include "capture/walk.h"

void pa_walk_contexts(struct pa_capture *capture);
void pa_capture_contexts(struct pa_capture *capture);

#endif
