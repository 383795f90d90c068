// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's target. An input is read as a file, and again as the records of
 * a snapshot with a sound header and end, which gets it as far as the diff.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../unit/header.h"
#include "diff/diff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct snapshot *read_bytes(const void *data, size_t size)
{
	FILE *in = must(fmemopen((void *)data, size, "r"));
	char *error;
	struct snapshot *snap = snapshot_read(in, "input", NULL, &error);

	assert(!snap != !error);
	for (const char *at = error; at && *at; at++)
		assert(*at >= ' ' && *at <= '~');
	free(error);
	fclose(in);
	return snap;
}

static struct snapshot *read_records(const uint8_t *data, size_t size, int load)
{
	struct snapshot *snap;
	size_t length, count = 1;
	char *text;
	FILE *out = must(open_memstream(&text, &length));

	fprintf(out, HEADER_UP_TO_LOAD_ID "\"%d\"}\n", load);
	for (size_t i = 0; i < size; i++) {
		count += data[i] == '{' && (!i || data[i - 1] == '\n');
		fputc_unlocked(data[i], out);
	}
	fprintf(out, "\n{\"record\":\"end\",\"count\":%zu}\n", count);
	fclose(out);
	snap = read_bytes(text, length);
	free(text);
	return snap;
}

/* Returns how many groups differ. */
static size_t compare(const struct snapshot *old, const struct snapshot *new,
		      bool detail)
{
	static const struct filter all = { ABSENT, ABSENT };
	struct diff diff =
		diff_make(digest_make(old, &all), digest_make(new, &all));

	diff_print(&diff, detail);
	diff_print_json(&diff, detail);
	scratch_release(0);
	return diff.groups.count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *middle = memchr(data + size / 2, '\n', size - size / 2);
	struct snapshot *file = read_bytes(data, size);
	struct snapshot *whole = read_records(data, size, 0);
	struct snapshot *half = NULL;

	if (file)
		assert(!compare(file, file, false));
	if (whole) {
		assert(!compare(whole, whole, false));
		half = read_records(data, middle ? middle - data : 0,
				    size % 4 == 0);
	}
	if (half)
		compare(half, whole, size % 2);
	snapshot_free(file);
	snapshot_free(whole);
	snapshot_free(half);
	return 0;
}
