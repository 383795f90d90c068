/* SPDX-License-Identifier: GPL-2.0-only */
/* The debugfs file "watch". */
#ifndef PERFAUDIT_PUBLISH_WATCH_H
#define PERFAUDIT_PUBLISH_WATCH_H

#include <linux/fs.h>

extern const struct file_operations pa_watch_operations;

#endif
