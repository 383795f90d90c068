/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the names of a spec into places in files. */
#ifndef REFS_PROBES_H
#define REFS_PROBES_H

#include <stdint.h>

#include "refs/spec.h"

struct probe {
	const char *symbol;
	enum role role;
	const char *path;
	uint64_t offset;
};

struct probes {
	struct probe *probe;
	size_t count;
	/* For each role, a function that is known to be inlined as well. */
	const char *inlined[NR_ROLES];
};

struct probes probes_find(const struct spec *spec, const char *program);

#endif
