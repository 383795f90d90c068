/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_COMMANDS_COMMANDS_H
#define PERFAUDIT_COMMANDS_COMMANDS_H

/*
 * A command parses its own options with getopt_long(); argv[0] is its full
 * name. It returns an enum status, and main() checks standard output.
 */
int command_overview(int argc, char **argv);
int command_list(int argc, char **argv);
int command_show(int argc, char **argv);
int command_who(int argc, char **argv);
int command_why(int argc, char **argv);
int command_slots(int argc, char **argv);
int command_snapshot(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_check(int argc, char **argv);
int command_clear(int argc, char **argv);
int command_run(int argc, char **argv);
int command_refs(int argc, char **argv);
int command_watch(int argc, char **argv);
int command_metrics(int argc, char **argv);

int print_version(void);

#endif
