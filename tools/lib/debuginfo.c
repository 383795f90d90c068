// SPDX-License-Identifier: GPL-2.0-only
/* The symbols and source lines of one vmlinux or kernel module, by libdw. */
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/debuginfo.h"
#include "lib/memory.h"

struct symbol {
	const char *name;
	GElf_Addr address;
	GElf_Xword size;
	GElf_Word section;
};

struct debuginfo {
	Dwfl *dwfl;
	Dwfl_Module *module;
	ARRAY(struct symbol) symbols;
};

/* Each of libdw's own finders ends by asking a debuginfod server. */
static int find_no_other_file(Dwfl_Module *module, void **user,
			      const char *name, Dwarf_Addr base,
			      const char *file, const char *link, GElf_Word crc,
			      char **found)
{
	return -1;
}

/* Kallsyms has no local labels, nor the marks between code and data. */
static bool is_in_kallsyms(const char *name, const GElf_Sym *symbol)
{
	return *name && *name != '$' && strncmp(name, ".L", 2) != 0 &&
	       GELF_ST_TYPE(symbol->st_info) != STT_SECTION &&
	       symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS;
}

static void read_symbols(struct debuginfo *info)
{
	int count = dwfl_module_getsymtab(info->module);

	for (int i = 1; i < count; i++) {
		struct symbol symbol;
		GElf_Sym entry;

		symbol.name = dwfl_module_getsym_info(info->module, i, &entry,
						      &symbol.address,
						      &symbol.section, NULL,
						      NULL);
		if (!symbol.name || !is_in_kallsyms(symbol.name, &entry))
			continue;
		symbol.size = entry.st_size;
		*array_add(info->symbols) = symbol;
	}
}

/* Returns what is wrong with the file, or NULL. */
static const char *load(struct debuginfo *info, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	struct stat status;
	Dwarf_Addr bias;

	if (stat(path, &status) || access(path, R_OK))
		return strerror(errno);
	/* Opening a pipe or a device could block for ever. */
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";

	info->dwfl = must(dwfl_begin(&callbacks));
	info->module = dwfl_report_offline(info->dwfl, path, path, -1);
	dwfl_report_end(info->dwfl, NULL, NULL);
	if (!info->module)
		return "it is not a whole ELF file";
	if (!dwfl_module_getdwarf(info->module, &bias) ||
	    !dwfl_module_nextcu(info->module, NULL, &bias))
		return "it has no debug information";
	read_symbols(info);
	return NULL;
}

struct debuginfo *debuginfo_open(const char *path, const char **why)
{
	struct debuginfo *info = xcalloc(1, sizeof(*info));

	*why = load(info, path);
	if (!*why)
		return info;
	debuginfo_close(info);
	return NULL;
}

void debuginfo_close(struct debuginfo *info)
{
	if (!info)
		return;
	dwfl_end(info->dwfl);
	free(info->symbols.at);
	free(info);
}

static const struct symbol *find_symbol(const struct debuginfo *info,
					const char *name)
{
	for_each(symbol, info->symbols)
		if (!strcmp(symbol->name, name))
			return symbol;
	return NULL;
}

const char *debuginfo_string(const struct debuginfo *info, const char *name)
{
	const struct symbol *symbol = find_symbol(info, name);
	Dwarf_Addr offset, bias;
	const Elf_Data *data;

	if (!symbol)
		return NULL;
	offset = symbol->address;
	data = elf_rawdata(dwfl_module_address_section(info->module, &offset,
						       &bias),
			   NULL);
	if (!data || !data->d_buf || offset >= data->d_size)
		return "";
	return scratch_keep(strndup((const char *)data->d_buf + offset,
				    data->d_size - offset));
}

bool debuginfo_fits_notes(const struct debuginfo *info, const void *notes,
			  size_t size)
{
	const unsigned char *id;
	GElf_Addr address;
	int length = dwfl_module_build_id(info->module, &id, &address);

	return length <= 0 || memmem(notes, size, id, length);
}

/*
 * Also turns *@address into DWARF's. dwfl_module_addrdie() would need
 * .debug_aranges, which Clang leaves out.
 */
static Dwarf_Die *find_unit(const struct debuginfo *info, Dwarf_Addr *address)
{
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias;

	do
		unit = dwfl_module_nextcu(info->module, unit, &bias);
	while (unit && dwarf_haspc(unit, *address - bias) <= 0);
	if (unit)
		*address -= bias;
	return unit;
}

/* Moves *@scope to its child that holds @address. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	if (dwarf_child(scope, scope))
		return false;
	while (dwarf_haspc(scope, address) <= 0)
		if (dwarf_siblingof(scope, scope))
			return false;
	return true;
}

const char *debuginfo_file_of(const struct debuginfo *info, const char *name)
{
	const struct symbol *symbol = find_symbol(info, name);
	Dwarf_Addr address;
	const char *file;
	Dwarf_Die *unit;

	if (!symbol)
		return NULL;
	address = symbol->address;
	unit = find_unit(info, &address);
	if (!unit)
		return NULL;
	file = dwarf_linesrc(dwarf_getsrc_die(unit, address), NULL, NULL);
	return file ? scratch("%s", file) : NULL;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

static void set_position(struct source_line *line, const char *file, int number)
{
	line->file = scratch("%s", file ?: "?");
	line->line = number;
}

/* The line of the caller at which the function @inlined was expanded. */
static void set_call_site(struct source_line *caller, Dwarf_Die *unit,
			  Dwarf_Die *inlined)
{
	Dwarf_Word index = number_of(inlined, DW_AT_call_file);
	Dwarf_Files *files = NULL;

	dwarf_getsrcfiles(unit, &files, NULL);
	set_position(caller, dwarf_filesrc(files, index, NULL, NULL),
		     (int)number_of(inlined, DW_AT_call_line));
}

static struct source_line *add_innermost(struct source_lines *lines,
					 const char *function)
{
	scratch_add(*lines);
	memmove(lines->at + 1, lines->at,
		(lines->count - 1) * sizeof(*lines->at));
	lines->at->function = scratch("%s", function ?: "?");
	return lines->at;
}

static struct source_lines lines_at(const struct debuginfo *info,
				    const struct symbol *symbol,
				    uint64_t offset)
{
	Dwarf_Addr address = symbol->address + offset;
	Dwarf_Die *unit = find_unit(info, &address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	struct source_lines lines = {};
	struct source_line *line;
	Dwarf_Die scope;
	int number;

	if (!row || dwarf_lineno(row, &number))
		return lines;
	line = add_innermost(&lines, symbol->name);
	for (scope = *unit; enter_scope(&scope, address);) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		set_call_site(line, unit, &scope);
		line = add_innermost(&lines, dwarf_diename(&scope));
	}
	set_position(line, dwarf_linesrc(row, NULL, NULL), number);
	return lines;
}

/*
 * To kallsyms a symbol reaches as far as the next, padding included. What
 * follows the last one of a section depends on how the module was loaded.
 */
static bool has_size(const struct debuginfo *info, const struct symbol *symbol,
		     uint64_t size)
{
	uint64_t room = UINT64_MAX;

	for_each(other, info->symbols)
		if (other->section == symbol->section &&
		    other->address > symbol->address &&
		    other->address - symbol->address < room)
			room = other->address - symbol->address;
	return room == UINT64_MAX ? size >= symbol->size : size == room;
}

static bool same_lines(const struct source_lines *a,
		       const struct source_lines *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->at[i].line != b->at[i].line ||
		    strcmp(a->at[i].file, b->at[i].file) != 0)
			return false;
	return true;
}

struct source_lines debuginfo_lines(const struct debuginfo *info,
				    const struct code_place *place)
{
	/* No instruction of a function ends at its start. */
	uint64_t offset = place->offset ? place->offset - 1 : 0;
	struct source_lines found = {};
	bool is_first = true;

	for_each(symbol, info->symbols) {
		struct source_lines lines;

		if (strcmp(symbol->name, place->function) != 0 ||
		    !has_size(info, symbol, place->size) ||
		    offset >= (symbol->size ?: place->size))
			continue;
		lines = lines_at(info, symbol, offset);
		/* Copies of a header's function agree, and namesakes do not. */
		if (!is_first && !same_lines(&found, &lines))
			return (struct source_lines){};
		found = lines;
		is_first = false;
	}
	return found;
}
