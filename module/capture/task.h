/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of tasks. */
#ifndef PERFAUDIT_CAPTURE_TASK_H
#define PERFAUDIT_CAPTURE_TASK_H

#include "capture/walk.h"

void pa_walk_tasks(struct pa_capture *capture);
void pa_capture_address_spaces(struct pa_capture *capture);

#endif
