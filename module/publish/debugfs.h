/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's files in debugfs. */
#ifndef PERFAUDIT_PUBLISH_DEBUGFS_H
#define PERFAUDIT_PUBLISH_DEBUGFS_H

int pa_debugfs_start(void);
void pa_debugfs_stop(void);

#endif
