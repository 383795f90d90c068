/* SPDX-License-Identifier: GPL-2.0-only */
/* What to trace, as the command line and the presets state it. */
#ifndef REFS_SPEC_H
#define REFS_SPEC_H

#include <stdbool.h>

#include "lib/memory.h"

enum role {
	ROLE_NEW,
	ROLE_GET,
	ROLE_PUT,
	NR_ROLES
};

extern const char *const role_names[NR_ROLES];

/* Where an object keeps its count. A size of 0 means that nobody said. */
struct count_field {
	unsigned int offset;
	unsigned int size;
};

struct spec {
	struct words objects;
	struct words symbols[NR_ROLES];
	struct words ignored;
	struct count_field counter;
	bool has_offset;
	unsigned int presets;
};

void spec_add_preset(struct spec *spec, const char *name);

/* The arguments of --count-offset and --count-size, or NULL. */
void spec_override_count(struct spec *spec, const char *offset,
			 const char *size);

#endif
