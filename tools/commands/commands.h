/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that check the kernel. */
#ifndef PERFAUDIT_COMMANDS_COMMANDS_H
#define PERFAUDIT_COMMANDS_COMMANDS_H

int command_snapshot(int argc, char **argv);
int command_check(int argc, char **argv);
int command_clear(int argc, char **argv);
int command_run(int argc, char **argv);
int command_metrics(int argc, char **argv);

#endif
