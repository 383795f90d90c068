/* SPDX-License-Identifier: GPL-2.0-only */
/* Facts that only /proc and /sys offer on every kernel. */
#ifndef PERFAUDIT_COMPAT_SYSTEM_H
#define PERFAUDIT_COMPAT_SYSTEM_H

#include <linux/types.h>

void *pa_read_whole_file(const char *path, size_t *size);
bool pa_read_boot_id(char *id, size_t size);

void pa_settings_refresh(void);
s64 pa_mlock_kb(void);
s64 pa_paranoid(void);
s64 pa_max_sample_rate(void);
s64 pa_max_stack(void);
s64 pa_max_map_count(void);
s64 pa_allowance(void);

#endif
