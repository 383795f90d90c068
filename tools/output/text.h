/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_OUTPUT_TEXT_H
#define PERFAUDIT_OUTPUT_TEXT_H

/*
 * Values as text. Scratch text needs no freeing: it lasts until SCRATCH_SLOTS
 * more have been made, which is enough for any one printf().
 */

#include <stdbool.h>
#include <stdint.h>

#include "output/absent.h"
#include "output/memory.h"

#define SCRATCH_SLOTS 64
#define NS_PER_MS 1000000

const char *scratch(const char *format, ...) PRINTF(1, 2);

/*
 * The one way to show untrusted text: any byte outside printable ASCII, and
 * the backslash, becomes \xNN, as in a snapshot. NULL becomes "?". Returns
 * @text itself or scratch text.
 */
const char *printable(const char *text);

/* Undoes that in place. */
void unescape(char *text);

/* Scratch text such as "516 KiB" and "3.2 s"; "?" for ABSENT. */
const char *human_bytes(int64_t bytes);
const char *human_age(int64_t ms);

/* Scratch text such as "perf[812]", or @comm alone without a pid. Not escaped. */
const char *named(const char *comm, int64_t pid);

/* Scratch text such as "sh exited with status 3", from a wait @status. */
const char *ending(const char *command, int status);

/* Scratch text: "1 event", "2 events". */
const char *counted(int64_t count, const char *noun);

/* A decimal argument of @option within the bounds, or a usage error. */
int64_t parse_number(const char *option, const char *text, int64_t min,
		     int64_t max);

/* A uid or a user's name, or a usage error. */
int64_t parse_uid(const char *option, const char *text);

/* As strcmp(), with NULL first. */
int compare_text(const char *a, const char *b);

static inline int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

#endif
