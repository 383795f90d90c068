// SPDX-License-Identifier: GPL-2.0-only
/* Symbols, lines and inlining of ELF files, through libdw. */
#include <dwarf.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/message.h"
#include "lib/text.h"
#include "refs/image.h"

static void *images;

static int compare_paths(const void *a, const void *b)
{
	const struct image *x = a, *y = b;

	return strcmp(x->path, y->path);
}

/* One image per path, so that callers may compare them by address. */
struct image *image_get(const char *path)
{
	const struct image key = { .path = path };
	struct image **found = tfind(&key, &images, compare_paths);
	struct image *image;

	if (found)
		return *found;
	image = xcalloc(1, sizeof(*image));
	image->path = xstrdup(path);
	must(tsearch(image, &images, compare_paths));
	return image;
}

bool image_load(struct image *image)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	struct stat status;
	Dwfl *dwfl;

	if (image->tried)
		return image->elf;
	image->tried = true;
	/* Opening a pipe or a device could block for ever. */
	if (stat(image->path, &status) || !S_ISREG(status.st_mode))
		return false;

	dwfl = must(dwfl_begin(&callbacks));
	image->module =
		dwfl_report_elf(dwfl, image->path, image->path, -1, 0, true);
	dwfl_report_end(dwfl, NULL, NULL);
	if (image->module)
		image->elf = dwfl_module_getelf(image->module, &image->bias);
	return image->elf;
}

/* The dynamic symbols, all that strip leaves, name no local function. */
bool image_is_stripped(struct image *image)
{
	int locals = dwfl_module_getsymtab_first_global(image->module);

	for (int i = 1; i < locals; i++) {
		GElf_Addr address;
		GElf_Sym symbol;

		if (dwfl_module_getsym_info(image->module, i, &symbol, &address,
					    NULL, NULL, NULL) &&
		    GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			return false;
	}
	return true;
}

/* Turns a place in the code from an address into an offset, or the reverse. */
static bool translate(const struct image *image, uint64_t from, uint64_t *to,
		      bool to_offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		uint64_t address = image->bias + segment.p_vaddr;
		uint64_t within = from -
				  (to_offset ? address : segment.p_offset);

		*to = within + (to_offset ? segment.p_offset : address);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    within < segment.p_filesz)
			return true;
	}
	return false;
}

/* Steps through the functions called @name; *@cursor starts at 0. */
bool image_next_function(struct image *image, const char *name, int *cursor,
			 uint64_t *offset)
{
	int count = dwfl_module_getsymtab(image->module);
	size_t length = strlen(name);

	while (++*cursor < count) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *found =
			dwfl_module_getsym_info(image->module, *cursor, &symbol,
						&address, NULL, NULL, NULL);

		/* A symbol table may spell a name with its @VERSION. */
		if (!found || symbol.st_shndx == SHN_UNDEF ||
		    strncmp(found, name, length) != 0 ||
		    (found[length] && found[length] != '@'))
			continue;
		if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
			fail("%s in %s only selects an implementation; name that one instead",
			     printable(name), printable(image->path));
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    translate(image, address, offset, true))
			return true;
	}
	return false;
}

struct copy_search {
	Dwfl_Module *module;
	Dwarf_Addr bias;
	const char *name;
	bool found;
};

/* A compiler also splits a function, and inlines the parts into themselves. */
static int note_foreign_copy(Dwarf_Die *copy, void *data)
{
	struct copy_search *search = data;
	size_t length = strlen(search->name);
	Dwarf_Addr base, start, end;
	const char *host;

	if (dwarf_ranges(copy, 0, &base, &start, &end) <= 0)
		return DWARF_CB_OK;
	host = dwfl_module_addrname(search->module, start + search->bias);
	if (host && (strcspn(host, ".@") != length ||
		     strncmp(host, search->name, length) != 0))
		search->found = true;
	return DWARF_CB_OK;
}

/* Whether the debug information shows it inlined within its own source file. */
bool image_inlines(struct image *image, uint64_t function_offset)
{
	struct copy_search search = { .module = image->module };
	Dwarf_Die *unit, function;
	GElf_Addr address;

	if (!translate(image, function_offset, &address, false))
		return false;
	unit = dwfl_module_addrdie(image->module, address, &search.bias);
	if (!unit || dwarf_child(unit, &function))
		return false;
	do {
		Dwarf_Attribute attribute;
		Dwarf_Die origin;

		if (dwarf_tag(&function) != DW_TAG_subprogram ||
		    dwarf_haspc(&function, address - search.bias) <= 0 ||
		    !dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ||
		    !dwarf_formref_die(&attribute, &origin))
			continue;
		search.name = dwfl_module_addrname(image->module, address);
		if (search.name)
			dwarf_func_inline_instances(&origin, note_foreign_copy,
						    &search);
	} while (!dwarf_siblingof(&function, &function));
	return search.found;
}

/* The line belongs to the innermost function, so the name has to as well. */
static const char *inlined_function(Dwfl_Module *module, GElf_Addr address)
{
	Dwarf_Die *unit, *scopes = NULL;
	const char *name = NULL;
	Dwarf_Addr bias;
	int count;

	unit = dwfl_module_addrdie(module, address, &bias);
	count = unit ? dwarf_getscopes(unit, address - bias, &scopes) : 0;
	for (int i = 0; i < count && !name; i++)
		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
			name = dwarf_diename(&scopes[i]);
	free(scopes);
	return name;
}

struct location image_locate_call(struct image *image, uint64_t return_offset)
{
	struct location location = {};
	const char *inlined;
	GElf_Addr address;
	GElf_Sym symbol;
	GElf_Off within;
	Dwfl_Line *line;

	/* A return address may be on the next line, or past the function. */
	if (!image_load(image) ||
	    !translate(image, return_offset - 1, &address, false))
		return location;

	location.function = dwfl_module_addrinfo(image->module, address,
						 &within, &symbol, NULL, NULL,
						 NULL);
	if (location.function && within >= symbol.st_size)
		location.function = NULL;
	inlined = inlined_function(image->module, address);
	if (inlined) {
		location.inlined_in = location.function;
		location.function = inlined;
	}
	line = dwfl_module_getsrc(image->module, address);
	if (line)
		location.file = dwfl_lineinfo(line, NULL, &location.line, NULL,
					      NULL, NULL);
	return location;
}

/* From .eh_frame, which strip leaves. */
struct return_slot image_return_slot(struct image *image,
				     uint64_t return_offset)
{
	struct return_slot slot = {};
	Dwarf_Op room[3], *base, *place;
	size_t nr_base, nr_place;
	Dwarf_Addr address, bias;
	Dwarf_Frame *frame;
	Dwarf_CFI *cfi;

	if (!image_load(image) ||
	    !translate(image, return_offset - 1, &address, false))
		return slot;
	cfi = dwfl_module_eh_cfi(image->module, &bias);
	if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return slot;
	if (!dwarf_frame_cfa(frame, &base, &nr_base) && nr_base == 1 &&
	    base->atom == DW_OP_bregx &&
	    !dwarf_frame_register(frame,
				  dwarf_frame_info(frame, NULL, NULL, NULL),
				  room, &place, &nr_place) &&
	    nr_place == 2 && place[1].atom == DW_OP_plus_uconst)
		slot = (struct return_slot){ true, base->number,
					     (int64_t)(base->number2 +
						       place[1].number) };
	free(frame);
	return slot;
}
