/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors and exit statuses. A message names the cause and the remedy. */
#ifndef PERFAUDIT_LIB_MESSAGE_H
#define PERFAUDIT_LIB_MESSAGE_H

#include <stdlib.h>
#include <stdnoreturn.h>

enum status {
	STATUS_CLEAN,
	STATUS_FOUND,
	STATUS_TROUBLE,
	STATUS_INCONCLUSIVE,
};

/* "clean", "findings" or "inconclusive". */
const char *verdict_name(enum status status);

/* What messages begin with, such as "perfaudit list". */
extern const char *program_name;

/* To standard error. Pass untrusted text through printable() first. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These exit with STATUS_TROUBLE; the last two also point at --help. */
#define fail(...) (complain(__VA_ARGS__), exit(STATUS_TROUBLE))
#define fail_usage(...) (complain(__VA_ARGS__), fail_option())
/* For when getopt_long() has returned '?' and has said why. */
noreturn void fail_option(void);

/* Returns @status, or STATUS_TROUBLE if standard output was not written. */
int finish_output(int status);

#endif
