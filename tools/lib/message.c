// SPDX-License-Identifier: GPL-2.0-only
/* Errors, and the exit status after a failed write. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/message.h"

const char *program_name = "perfaudit";

void complain(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	fprintf(stderr, "%s: ", program_name);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
}

void fail_option(void)
{
	fprintf(stderr, "Try '%s --help'.\n", program_name);
	exit(STATUS_TROUBLE);
}

int finish_output(int status)
{
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	complain("cannot write to standard output: %s; send it elsewhere",
		 strerror(errno ?: EIO));
	return STATUS_TROUBLE;
}

const char *verdict_name(enum status status)
{
	if (status == STATUS_CLEAN)
		return "clean";
	return status == STATUS_FOUND ? "findings" : "inconclusive";
}
