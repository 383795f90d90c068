// SPDX-License-Identifier: GPL-2.0-only
/* Reads presets, and joins them with the options. */
#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "refs/spec.h"

#define MAX_PRESET_BYTES 65536
#define MAX_COUNT_OFFSET (1 << 20)
#define DEFAULT_COUNT_SIZE 4
#define BLANKS " \t"
#define UTF8_BOM "\xef\xbb\xbf"

const char *const role_names[NR_ROLES] = { "new", "get", "put" };

static const char *set_offset(struct spec *spec, const char *value)
{
	unsigned long offset;
	char *end;

	offset = strtoul(value, &end, strncmp(value, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*value) || *end ||
	    offset > MAX_COUNT_OFFSET)
		return "needs a number of bytes from 0 to 1048576";
	spec->counter.offset = offset;
	spec->has_offset = true;
	return NULL;
}

/* A key is an option's name. Returns what is wrong with it, or NULL. */
static const char *spec_set(struct spec *spec, const char *key,
			    const char *value)
{
	struct words *names = NULL;

	if (!strcmp(key, "count-offset"))
		return set_offset(spec, value);
	if (!strcmp(key, "count-size")) {
		if (strcmp(value, "4") != 0 && strcmp(value, "8") != 0)
			return "must be 4 or 8";
		spec->counter.size = *value - '0';
		return NULL;
	}

	if (!strcmp(key, "object"))
		names = &spec->objects;
	if (!strcmp(key, "ignore"))
		names = &spec->ignored;
	for (int role = 0; role < NR_ROLES; role++)
		if (!strcmp(key, role_names[role]))
			names = &spec->symbols[role];
	if (!names)
		return "is none of object, new, get, put, count-offset, "
		       "count-size and ignore";
	if (!*value)
		return "needs a name";
	*scratch_add(*names) = scratch("%s", value);
	return NULL;
}

static void parse_line(struct spec *spec, char *line, const char *path,
		       unsigned int number)
{
	char *end = line + strlen(line);
	const char *problem;
	char *key, *value;

	while (end > line && isspace((unsigned char)end[-1]))
		*--end = '\0';
	key = line + strspn(line, BLANKS);
	if (!*key || *key == '#')
		return;

	value = key + strcspn(key, BLANKS);
	if (*value)
		*value++ = '\0';
	problem = spec_set(spec, key, value + strspn(value, BLANKS));
	if (problem)
		fail("%s:%u: '%s' %s", printable(path), number, printable(key),
		     problem);
}

static void parse_file(struct spec *spec, const char *path)
{
	static char text[MAX_PRESET_BYTES + 1];
	FILE *file = fopen(path, "re");
	unsigned int number = 0;
	char *rest = text;
	size_t size;

	if (!file)
		fail("cannot open the preset %s: %s", printable(path),
		     strerror(errno));
	size = fread(text, 1, sizeof(text), file);
	if (ferror(file))
		fail("cannot read the preset %s: %s", printable(path),
		     strerror(errno));
	fclose(file);
	if (size > MAX_PRESET_BYTES)
		fail("%s is over 64 KiB, too large for a preset",
		     printable(path));
	if (memchr(text, '\0', size))
		fail("%s is binary or UTF-16; save the preset as UTF-8",
		     printable(path));

	text[size] = '\0';
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM)))
		rest += strlen(UTF8_BOM);
	while (rest)
		parse_line(spec, strsep(&rest, "\n"), path, ++number);
}

/* The shipped presets are found from the binary, wherever it is installed. */
static const char *find_preset(const char *name)
{
	char self[PATH_MAX], *shipped, *path;

	if (strchr(name, '/'))
		return name;

	path = scratch("/etc/perfaudit/presets/%s.refs", name);
	if (!access(path, F_OK))
		return path;

	if (!realpath("/proc/self/exe", self))
		fail("cannot find the presets without /proc: mount it");
	shipped = scratch("%s/share/perfaudit/presets", dirname(dirname(self)));
	path = scratch("%s/%s.refs", shipped, name);
	if (access(path, F_OK))
		fail("no %s.refs in /etc/perfaudit/presets or %s; "
		     "name a file by its path, as in ./%s",
		     printable(name), printable(shipped), printable(name));
	return path;
}

void spec_add_preset(struct spec *spec, const char *name)
{
	const struct count_field earlier = spec->counter;
	const char *path = find_preset(name);

	spec->counter = (struct count_field){};
	spec->has_offset = false;
	parse_file(spec, path);
	if (spec->has_offset && !spec->counter.size)
		spec->counter.size = DEFAULT_COUNT_SIZE;
	if (spec->presets++ && (earlier.offset != spec->counter.offset ||
				earlier.size != spec->counter.size))
		fail("%s keeps its count elsewhere than the preset before it; "
		     "trace them in separate runs",
		     printable(path));
}

static void override(struct spec *spec, const char *key, const char *value)
{
	const char *problem = value ? spec_set(spec, key, value) : NULL;

	if (problem)
		fail_usage("--%s %s", key, problem);
}

void spec_override_count(struct spec *spec, const char *offset,
			 const char *size)
{
	override(spec, "count-offset", offset);
	override(spec, "count-size", size);
	if (spec->counter.size && !spec->has_offset)
		fail("--count-size needs --count-offset");
	if (spec->has_offset && !spec->counter.size)
		spec->counter.size = DEFAULT_COUNT_SIZE;
}
