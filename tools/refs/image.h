/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file with its symbols and debug information, read on first use. */
#ifndef REFS_IMAGE_H
#define REFS_IMAGE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

struct image {
	const char *path;
	bool tried;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Addr bias;
};

/* What is unknown is NULL or 0. The strings last as long as the program. */
struct location {
	const char *function;
	const char *inlined_in;
	const char *file;
	int line;
};

/* Where a function keeps its return address during one of its calls. */
struct return_slot {
	bool known;
	unsigned int base; /* a register, by DWARF's number */
	int64_t offset;
};

struct image *image_get(const char *path);
bool image_load(struct image *image);
bool image_is_stripped(struct image *image);
bool image_next_function(struct image *image, const char *name, int *cursor,
			 uint64_t *offset);
bool image_inlines(struct image *image, uint64_t function_offset);
struct location image_locate_call(struct image *image, uint64_t return_offset);
struct return_slot image_return_slot(struct image *image,
				     uint64_t return_offset);

#endif
