/* SPDX-License-Identifier: GPL-2.0-only */
/* A summary for the console, for when nobody can read a file any more. */
#ifndef PERFAUDIT_PUBLISH_CONSOLE_H
#define PERFAUDIT_PUBLISH_CONSOLE_H

void pa_console_start(void);
void pa_console_stop(void);

#endif
