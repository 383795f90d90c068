/* SPDX-License-Identifier: GPL-2.0-only */
/* The census, and the records of events. */
#ifndef PERFAUDIT_CAPTURE_EVENT_H
#define PERFAUDIT_CAPTURE_EVENT_H

#include "capture/walk.h"

void pa_walk_children(struct pa_capture *capture);
void pa_capture_events(struct pa_capture *capture);

#endif
