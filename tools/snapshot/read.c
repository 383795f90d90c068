// SPDX-License-Identifier: GPL-2.0-only
/* Checks that the lines make up one whole snapshot, and collects them. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/text.h"
#include "snapshot/batch.h"
#include "snapshot/index.h"
#include "snapshot/strings.h"

#define COPY_AGAIN "copy the file again, or take a new snapshot"
#define NOT_OURS "not a perfaudit snapshot"
#define MAKE_ONE "'perfaudit snapshot FILE' saves one"

struct reader {
	struct snapshot *snap;
	struct batch batch;
	FILE *copy;
	int64_t line_number;
	bool ended;
	/* The first buffer without a count. The features may come after it. */
	const struct field *missing_count;
	int64_t missing_count_line;
	char *error;
};

static PRINTF(2, 3) void refuse(struct reader *reader, const char *format, ...)
{
	const char *name = printable(reader->snap->name);
	char message[512];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	if (reader->line_number)
		name = scratch("%s:%" PRId64, name, reader->line_number);
	reader->error = xasprintf("%s: %s", name, message);
}

static void refuse_length(struct reader *reader)
{
	refuse(reader,
	       "more lines than the limit of %ld; lower the module's "
	       "max_objects and take a new snapshot",
	       MAX_LINES);
}

/* Counting is far cheaper than parsing, and needs no memory. */
static bool is_too_long(FILE *in)
{
	off_t offset = ftello(in);
	struct stat status;
	char block[65536];
	long lines = 0;
	ssize_t got;

	if (fstat(fileno(in), &status) || status.st_size <= MAX_LINES)
		return false;
	while ((got = pread(fileno(in), block, sizeof(block), offset)) > 0) {
		const char *at = memchr(block, '\n', got);

		/* What is no snapshot at all gets a better message later. */
		if (!at)
			return false;
		for (; at; at = memchr(at + 1, '\n', block + got - at - 1))
			if (++lines > MAX_LINES)
				return true;
		offset += got;
	}
	return false;
}

static void refuse_foreign(struct reader *reader, const struct line *line)
{
	static const struct {
		const char *start, *advice;
	} disguises[] = {
		{ "\xff\xfe", "UTF-16 text; convert it with iconv -f UTF-16" },
		{ "\xfe\xff", "UTF-16 text; convert it with iconv -f UTF-16" },
		{ "\x1f\x8b", "compressed; unpack it with gunzip" },
		{ "\3757zXZ", "compressed; unpack it with unxz" },
		{ "\x28\xb5\x2f\xfd", "compressed; unpack it with unzstd" },
		{ "PERFILE2",
		  NOT_OURS " but a recording of perf's; " MAKE_ONE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(disguises); i++) {
		if (!strncmp(line->text, disguises[i].start,
			     strlen(disguises[i].start))) {
			refuse(reader, "%s", disguises[i].advice);
			return;
		}
	}
	if (!strcmp(line->text, "{"))
		refuse(reader,
		       "indented JSON, but a snapshot has one record a line; "
		       "'jq -c .' restores that");
	else
		refuse(reader, NOT_OURS " (%s); " MAKE_ONE,
		       line->problem ?: "it does not begin with a header");
}

static void take_header(struct reader *reader, const struct line *line)
{
	const struct header *header = line->record;

	if (line->kind != &header_kind)
		refuse_foreign(reader, line);
	else if (known(header->format) && header->format != SNAPSHOT_FORMAT)
		refuse(reader,
		       "format %" PRId64
		       " from module version %.40s is %s than these tools "
		       "(version %s, format %d); upgrade %s",
		       header->format, printable(header->version),
		       header->format > SNAPSHOT_FORMAT ? "newer" : "older",
		       PERFAUDIT_VERSION, SNAPSHOT_FORMAT,
		       header->format > SNAPSHOT_FORMAT ?
			       "the tools" :
			       "the module, reload it and take a new snapshot");
	else if (line->problem)
		refuse(reader, "%s; " COPY_AGAIN, line->problem);
	else if (header->page_size < 1024 || header->page_size > 1 << 30)
		refuse(reader,
		       "the header has no valid \"page_size\"; " COPY_AGAIN);
	else
		reader->snap->header = *header;
}

static void take_end(struct reader *reader, const struct line *line)
{
	int64_t seen = reader->snap->nr_records;

	reader->ended = true;
	if (line->count != seen)
		refuse(reader,
		       "the end counts %" PRId64 " records but %" PRId64
		       " precede it, so lines were %s; " COPY_AGAIN,
		       line->count, seen,
		       seen < line->count ? "lost" : "added");
}

static bool is_cut_off(const struct reader *reader, const struct line *line)
{
	static const char start[] = "{\"record\":\"header\"";
	const struct batch *batch = &reader->batch;

	if (!line->cut_short || !batch->unfinished ||
	    line != &batch->lines.at[batch->lines.count - 1])
		return false;
	return reader->snap->nr_records ||
	       !strncmp(line->text, start, MIN(line->length, strlen(start)));
}

static void take_line(struct reader *reader, const struct line *line)
{
	struct snapshot *snap = reader->snap;

	if (snap->nr_records && line->kind == &header_kind)
		refuse(reader,
		       "a second snapshot begins here; keep each in a file of its own");
	else if (reader->ended)
		refuse(reader, "text after the snapshot's end; remove it");
	else if (is_cut_off(reader, line))
		refuse(reader, "truncated within a record; " COPY_AGAIN);
	else if (!snap->nr_records)
		take_header(reader, line);
	else if (line->type == LINE_BAD)
		refuse(reader, "%s; " COPY_AGAIN, line->problem);
	else if (line->type == LINE_END)
		take_end(reader, line);
	else if (line->type == LINE_RECORD)
		memcpy(array_grow(snapshot_array(snap, line->kind),
				  line->kind->size),
		       line->record, line->kind->size);

	if (reader->error || reader->ended)
		return;
	if (line->missing && !reader->missing_count) {
		reader->missing_count = line->missing;
		reader->missing_count_line = reader->line_number;
	}
	snap->nr_records++;
	if (reader->copy) {
		fwrite(line->text, 1, line->length, reader->copy);
		fputc('\n', reader->copy);
	}
}

static const char *read_remedy(int error)
{
	if (error == EISDIR)
		return "name a snapshot in it";
	if (error == ENOMEM)
		return "free some memory and try again";
	return "look for the reason in dmesg, and try again";
}

static void take_lines(struct reader *reader)
{
	struct batch *batch = &reader->batch;

	while (batch_next(batch)) {
		for_each(line, batch->lines) {
			if (++reader->line_number > MAX_LINES)
				refuse_length(reader);
			else if (line->type != LINE_IGNORED)
				take_line(reader, line);
			if (reader->error)
				return;
		}
	}
	if (batch->error)
		refuse(reader, "cannot read: %s; %s", strerror(batch->error),
		       read_remedy(batch->error));
	else if (!reader->snap->nr_records)
		refuse(reader, "empty, so " NOT_OURS "; " MAKE_ONE);
	else if (!reader->ended)
		refuse(reader,
		       "truncated: the end record is missing; " COPY_AGAIN);
}

static void check_buffer_counts(struct reader *reader)
{
	if (!reader->missing_count ||
	    !snapshot_has(reader->snap, "buffer_layout"))
		return;
	reader->line_number = reader->missing_count_line;
	refuse(reader, "this buffer has no \"%s\"; " COPY_AGAIN,
	       reader->missing_count->name);
}

struct snapshot *snapshot_read(FILE *in, const char *name, FILE *copy,
			       char **error)
{
	struct snapshot *snap = xcalloc(1, sizeof(*snap));
	struct reader reader = { .snap = snap, .copy = copy };

	snap->name = xstrdup(name);
	snap->strings = strings_new();
	if (is_too_long(in)) {
		refuse_length(&reader);
	} else {
		batch_open(&reader.batch, in, snap->strings);
		take_lines(&reader);
		batch_close(&reader.batch);
	}
	if (!reader.error) {
		snapshot_index(snap);
		check_buffer_counts(&reader);
	}
	*error = reader.error;
	if (reader.error) {
		snapshot_free(snap);
		return NULL;
	}
	return snap;
}

void snapshot_free(struct snapshot *snap)
{
	if (!snap)
		return;
	for (const struct record_kind *kind = record_kinds; kind->name; kind++)
		free(snapshot_array(snap, kind)->at);
	strings_free(snap->strings);
	free(snap->name);
	free(snap);
}
