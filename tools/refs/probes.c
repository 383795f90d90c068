// SPDX-License-Identifier: GPL-2.0-only
/* Finds the files and the functions that a spec names. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "refs/arch.h"
#include "refs/image.h"
#include "refs/probes.h"

/* Each costs two descriptors, and a wait for RCU when it is removed. */
#define MAX_PROBES 256

/* Looks where the dynamic linker would, without running any of the file. */
static char *find_library(const char *name)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size, *search;
	char *path = NULL;

	if (dlinfo(self, RTLD_DI_SERINFOSIZE, &size))
		fail("cannot list the library path: %s", dlerror());
	search = scratch_alloc(1, size.dls_size);
	*search = size;
	dlinfo(self, RTLD_DI_SERINFO, search);
	for (unsigned int i = 0; i < search->dls_cnt && !path; i++)
		path = realpath(scratch("%s/%s",
					search->dls_serpath[i].dls_name, name),
				NULL);
	return path;
}

static struct image *open_object(const char *name)
{
	char *path = realpath(name, NULL);
	struct image *image;
	GElf_Ehdr header;

	if (!path && strchr(name, '/'))
		fail("cannot open %s: %s", printable(name), strerror(errno));
	if (!path)
		path = find_library(name);
	if (!path)
		fail("%s is neither here nor on the library path; "
		     "give --object its full path",
		     printable(name));

	image = image_get(path);
	if (access(path, R_OK))
		fail("cannot open %s: %s", printable(path), strerror(errno));
	if (!image_header(image, &header))
		fail("%s is not an ELF program or library; "
		     "name the file that has the functions with --object",
		     printable(path));
	if (header.e_machine != ARCH_ELF_MACHINE ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		fail("%s is not a 64-bit file for this machine; "
		     "only those can be traced",
		     printable(path));
	free(path);
	return image;
}

static void add_probe(struct probes *probes, const struct probe *probe)
{
	for (size_t i = 0; i < probes->count; i++) {
		const struct probe *other = &probes->probe[i];

		if (other->path != probe->path ||
		    other->offset != probe->offset)
			continue;
		if (other->role == probe->role)
			return;
		fail("--%s %s and --%s %s are the same function; give it one role",
		     role_names[other->role], printable(other->symbol),
		     role_names[probe->role], printable(probe->symbol));
	}
	if (probes->count == MAX_PROBES)
		fail("more than %d functions to trace; split them over several runs",
		     MAX_PROBES);
	probes->probe[probes->count++] = *probe;
}

/* Static functions may share a name, so every match gets a probe. */
static bool add_matches(struct probes *probes, struct image *image,
			const char *symbol, enum role role)
{
	struct probe probe = { symbol, role, image_path(image), 0 };
	bool found = false;
	int cursor = 0;

	while (image_next_function(image, symbol, &cursor, &probe.offset)) {
		add_probe(probes, &probe);
		if (image_inlines(image, probe.offset))
			probes->inlined[role] = symbol;
		found = true;
	}
	return found;
}

static void add_symbol(struct probes *probes, const struct words *objects,
		       const char *symbol, enum role role)
{
	struct image *stripped = NULL, *image = NULL;
	bool found = false;

	for (size_t i = 0; i < objects->count; i++) {
		image = open_object(objects->at[i]);
		found |= add_matches(probes, image, symbol, role);
		if (image_is_stripped(image))
			stripped = image;
	}
	if (found)
		return;
	if (stripped)
		fail("%s is stripped and exports no function %s; "
		     "install its debug symbols, use an unstripped build, or "
		     "name the library that has it with --object",
		     printable(image_path(stripped)), printable(symbol));
	fail("no function %s in %s; "
	     "check the name with nm, name the library that has it with "
	     "--object, or build with -fno-inline if it was inlined",
	     printable(symbol),
	     objects->count > 1 ? "any --object" :
				  printable(image_path(image)));
}

struct probes probes_find(const struct spec *spec, const char *program)
{
	struct probes probes = { xcalloc(MAX_PROBES, sizeof(struct probe)), 0 };
	const struct words own = { &program, 1, 1 };
	const struct words *objects = spec->objects.count ? &spec->objects :
							    &own;

	for (int role = 0; role < NR_ROLES; role++)
		for_each(symbol, spec->symbols[role])
			add_symbol(&probes, objects, *symbol, role);
	return probes;
}
