/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that judge the kernel. */
#ifndef CHECK_COMMANDS_H
#define CHECK_COMMANDS_H

int command_snapshot(int argc, char **argv);
int command_check(int argc, char **argv);
int command_clear(int argc, char **argv);
int command_run(int argc, char **argv);
int command_metrics(int argc, char **argv);

#endif
