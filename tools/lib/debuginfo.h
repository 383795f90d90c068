/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols and source lines of one vmlinux or kernel module. */
#ifndef PERFAUDIT_LIB_DEBUGINFO_H
#define PERFAUDIT_LIB_DEBUGINFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct source_line {
	const char *function;
	const char *file;
	int line;
};

struct source_lines {
	struct source_line *at;
	size_t count, capacity;
};

/* A place in the code, as kallsyms gives it. */
struct code_place {
	const char *function;
	uint64_t offset, size;
};

/* NULL, with the reason in *@why, unless @path is an ELF file with DWARF. */
struct debuginfo *debuginfo_open(const char *path, const char **why);
void debuginfo_close(struct debuginfo *info);

/* The results below are scratch memory. */

/*
 * The text in the array @name: NULL if there is no such symbol, and empty in a
 * file that has the debug information alone.
 */
const char *debuginfo_string(const struct debuginfo *info, const char *name);

/* The file that defines the function @name, or NULL. */
const char *debuginfo_file_of(const struct debuginfo *info, const char *name);

/* False if the file has a build ID, and it is not among the ELF @notes. */
bool debuginfo_fits_notes(const struct debuginfo *info, const void *notes,
			  size_t size);

/* The lines of the instruction that ends at @place, innermost first. */
struct source_lines debuginfo_lines(const struct debuginfo *info,
				    const struct code_place *place);

#endif
