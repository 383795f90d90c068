/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a kernel that counts differently from one that is at fault. */
#ifndef CHECK_CALIBRATION_H
#define CHECK_CALIBRATION_H

#include "check/audit.h"

/* Measures, on the running kernel, the counts that a finding would rest on. */
void audit_calibrate(struct audit *audit);
/* Withdraws the mismatches of counts that this kernel keeps differently. */
void audit_apply_calibration(struct audit *audit);
bool counts_differently(const struct audit *audit, const char *name);

#endif
