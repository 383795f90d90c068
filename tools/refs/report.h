/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a verdict to standard output. */
#ifndef REFS_REPORT_H
#define REFS_REPORT_H

#include "refs/verdict.h"

void report_text(const struct verdict *verdict);
void report_json(const struct verdict *verdict);

#endif
