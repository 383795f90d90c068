/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that answer questions about one snapshot. */
#ifndef PERFAUDIT_QUERY_COMMANDS_H
#define PERFAUDIT_QUERY_COMMANDS_H

int command_overview(int argc, char **argv);
int command_list(int argc, char **argv);
int command_show(int argc, char **argv);
int command_who(int argc, char **argv);
int command_why(int argc, char **argv);
int command_slots(int argc, char **argv);

#endif
