/* SPDX-License-Identifier: GPL-2.0-only */
/* perfaudit watch, for the table of commands. */
#ifndef PERFAUDIT_WATCH_COMMAND_H
#define PERFAUDIT_WATCH_COMMAND_H

int command_watch(int argc, char **argv);

#endif
