/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that describe the kernel and the module as a whole. */
#ifndef PERFAUDIT_CAPTURE_STATUS_H
#define PERFAUDIT_CAPTURE_STATUS_H

#include "capture/walk.h"

void pa_capture_counters(struct pa_capture *capture);
void pa_capture_journal(struct pa_capture *capture);
s64 pa_unseen_events(void);
void pa_capture_status(struct pa_capture *capture, bool census, bool report);

#endif
