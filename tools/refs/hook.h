/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The BPF program behind each uprobe. It lets one event serve every CPU, and
 * reads an object's counter, which the uprobe PMU alone cannot.
 */
#ifndef REFS_HOOK_H
#define REFS_HOOK_H

#include "refs/rings.h"

/* Opens the rings too. The events all go with this process, however it ends. */
void hooks_start(struct rings *rings);
int64_t hook_losses(void);

#endif
