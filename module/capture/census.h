/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_CAPTURE_CENSUS_H
#define PERFAUDIT_CAPTURE_CENSUS_H

#include "capture/walk.h"

bool pa_walk_census(struct pa_capture *capture);
/* Of the running or latest search of memory. Any task may ask. */
int pa_census_percent(void);

#endif
