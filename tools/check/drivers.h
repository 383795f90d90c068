/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the driver that a finding involves. */
#ifndef CHECK_DRIVERS_H
#define CHECK_DRIVERS_H

#include "check/words.h"

/*
 * Fills in "pmu" and "module", and adds the line "driver". Either may be NULL;
 * if both are, it does nothing.
 */
void name_driver(struct finding *finding, const char *pmu, const char *module);

/* The same for a finding on a module, or on an event or buffer of its PMU. */
void name_driver_of_object(struct finding *finding);

#endif
