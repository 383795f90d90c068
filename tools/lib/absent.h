/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers that may be unknown. Tables leave them blank, and JSON has null. */
#ifndef PERFAUDIT_LIB_ABSENT_H
#define PERFAUDIT_LIB_ABSENT_H

#include <stdbool.h>
#include <stdint.h>

/* One value for both widths, so that it survives assignment. */
#define ABSENT INT32_MIN

static inline bool known(int64_t number)
{
	return number != ABSENT;
}

static inline int64_t or_zero(int64_t number)
{
	return known(number) ? number : 0;
}

#endif
