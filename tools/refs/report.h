/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a verdict to standard output. */
#ifndef REFS_REPORT_H
#define REFS_REPORT_H

#include "refs/verdict.h"

void report_text(const struct verdict *verdict, const struct books *books,
		 const struct run *run);
void report_json(const struct verdict *verdict, const struct books *books,
		 const struct run *run);

#endif
