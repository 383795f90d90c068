/* SPDX-License-Identifier: GPL-2.0-only */
/* Where events came from. A stack's id is never 0, and holds until unload. */
#ifndef PERFAUDIT_LEDGER_STACKS_H
#define PERFAUDIT_LEDGER_STACKS_H

#include "records.h"

/*
 * Both take the common lock, and return 0 for no stack. The first is for an entry
 * handler, where the stack is whole. The second takes the kernel's locks, and is
 * for a return handler, which is never entered through a trap on x86.
 */
u16 pa_stack_of_kernel(struct pt_regs *regs);
u16 pa_stack_of_opener(void);

bool pa_stack_read(u16 id, struct pa_stack_record *record);

#endif
