/* SPDX-License-Identifier: GPL-2.0-only */
/* perfaudit-diff, for the table of commands. */
#ifndef PERFAUDIT_DIFF_COMMAND_H
#define PERFAUDIT_DIFF_COMMAND_H

int command_diff(int argc, char **argv);

#endif
