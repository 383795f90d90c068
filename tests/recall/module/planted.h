/* SPDX-License-Identifier: GPL-2.0-only */
/* What tests/recall/plant appends to kernel/events/core.c. */
#ifndef RECALL_PLANTED_H
#define RECALL_PLANTED_H

#include <linux/types.h>

extern const char *const recall_sites[];
/* @object is 0 if the statement has only NULL to release. True skips it. */
extern bool (*recall_hook)(unsigned int site, unsigned long object);

#endif
