/* SPDX-License-Identifier: GPL-2.0-only */
/* Letting go of another task's address space. */
#ifndef PERFAUDIT_COMPAT_MM_H
#define PERFAUDIT_COMPAT_MM_H

#include <linux/sched/mm.h>

#include "have.h"

/*
 * May sleep. The last reference tears the mappings down, which takes perf's
 * locks. A worker does that where modules can ask for one; elsewhere the caller
 * does, as a reader of /proc/PID/maps would.
 */
static inline void pa_put_mm(struct mm_struct *mm)
{
#ifdef HAVE_MMPUT_ASYNC
	mmput_async(mm);
#else
	mmput(mm);
#endif
}

#endif
