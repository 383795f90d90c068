// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "snapshot/batch.h"

#define BUFFER_BYTES (8 * MAX_LINE_BYTES)
#define BATCH_LINES 8192
#define LINES_PER_TURN 32
#define MAX_WORKERS 4
/* A second thread makes malloc() lock, which only a large input repays. */
#define THREADS_AFTER_BYTES (8 << 20)

struct worker {
	struct batch *batch;
	struct parser *parser;
	pthread_t thread;
};

static int count_workers(void)
{
	struct rlimit limit;
	cpu_set_t cpus;

	/* A thread that cannot reserve its arena maps every allocation. */
	if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur != RLIM_INFINITY ||
	    sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return MIN(CPU_COUNT(&cpus), MAX_WORKERS);
}

void batch_open(struct batch *batch, FILE *in, struct strings *strings)
{
	*batch = (struct batch){
		.in = in,
		.buffer = must(malloc(BUFFER_BYTES + 1)),
		.records = must(malloc(BATCH_LINES * record_size_max())),
	};
	for (int i = count_workers(); i > 0; i--)
		*array_add(batch->workers) =
			(struct worker){ batch, parser_new(strings) };
}

static void drop_lines(struct batch *batch)
{
	for_each(line, batch->lines)
		free(line->problem);
	batch->lines.count = 0;
}

void batch_close(struct batch *batch)
{
	drop_lines(batch);
	for_each(worker, batch->workers)
		parser_free(worker->parser);
	free(batch->workers.at);
	free(batch->lines.at);
	free(batch->records);
	free(batch->buffer);
}

/* Afterwards the buffer holds a whole line, one too long, or all the rest. */
static void refill(struct batch *batch)
{
	size_t left = batch->end - batch->start, got;

	if (left > MAX_LINE_BYTES || feof(batch->in) || batch->error)
		return;
	memmove(batch->buffer, batch->buffer + batch->start, left);
	got = fread(batch->buffer + left, 1, BUFFER_BYTES - left, batch->in);
	if (ferror(batch->in))
		batch->error = errno ?: EIO;
	batch->start = 0;
	batch->end = left + got;
	if (!batch->total && got >= 3 &&
	    !memcmp(batch->buffer, "\xef\xbb\xbf", 3))
		batch->start = 3;
	batch->total += got;
}

static void add_line(struct batch *batch, char *text, size_t length)
{
	struct line *line = array_add(batch->lines);

	if (length > MAX_LINE_BYTES) {
		line->type = LINE_BAD;
		line->problem = xasprintf("longer than the limit of %ld bytes",
					  MAX_LINE_BYTES);
	}
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	for (; length && isspace((unsigned char)*text); text++)
		length--;
	text[length] = '\0';
	line->text = text;
	line->length = length;
}

static void cut_lines(struct batch *batch)
{
	while (batch->start < batch->end && batch->lines.count < BATCH_LINES) {
		char *text = batch->buffer + batch->start;
		size_t length = batch->end - batch->start;
		const char *newline = memchr(text, '\n', length);

		if (newline)
			length = newline - text;
		else if (length <= MAX_LINE_BYTES && !feof(batch->in))
			return;
		batch->unfinished = !newline && length <= MAX_LINE_BYTES;
		batch->start += length + !!newline;
		add_line(batch, text, length);
	}
}

static void *parse_lines(void *argument)
{
	const struct worker *worker = argument;
	struct batch *batch = worker->batch;
	size_t room = record_size_max();

	for (;;) {
		size_t first =
			atomic_fetch_add(&batch->next_line, LINES_PER_TURN);

		for (size_t i = first; i < first + LINES_PER_TURN; i++) {
			if (i >= batch->lines.count)
				return NULL;
			batch->lines.at[i].record = batch->records + i * room;
			if (!batch->lines.at[i].problem)
				parse_line(worker->parser, &batch->lines.at[i]);
		}
	}
}

bool batch_next(struct batch *batch)
{
	struct worker *workers = batch->workers.at;
	size_t running = 1;

	drop_lines(batch);
	refill(batch);
	cut_lines(batch);

	batch->next_line = 0;
	while (batch->total > THREADS_AFTER_BYTES &&
	       running < batch->workers.count &&
	       !pthread_create(&workers[running].thread, NULL, parse_lines,
			       &workers[running]))
		running++;
	parse_lines(workers);
	while (--running)
		pthread_join(workers[running].thread, NULL);
	return batch->lines.count;
}
