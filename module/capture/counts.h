/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_CAPTURE_COUNTS_H
#define PERFAUDIT_CAPTURE_COUNTS_H

#include "capture/walk.h"

void pa_tally_event(struct pa_capture *capture);
void pa_capture_counts(struct pa_capture *capture);
s64 pa_moved_in(const struct pa_capture *capture, const void *churn);
void pa_set_margins(const struct pa_capture *capture,
		    struct pa_counter_record *row, struct pa_updates before);

#endif
