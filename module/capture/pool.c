// SPDX-License-Identifier: GPL-2.0-only
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "capture/pool.h"
#include "ledger/ledger.h"
#include "ledger/losses.h"

#define MEMO_BITS 13
#define ROWS_PER_CHUNK 16
#define MIN_MAX_ROWS 65536U
#define MAX_TEXT 512

struct pa_block {
	struct pa_block *previous;
	char bytes[SZ_64K - sizeof(void *)];
};

struct pa_chunk {
	struct list_head node;
	size_t first; /* the index of its first row */
	char rows[];
};

struct pa_note {
	struct pa_note *next;
	const void *key;
	const void *value;
	enum pa_topic topic;
};

static const size_t record_sizes[PA_RECORDS] = {
#define RECORD(kind, ...) sizeof(struct pa_##kind##_record),
#include "schema/expand.h"
};

/* Failing is better than waking the OOM killer on a machine that leaks. */
#define GFP_CAPTURE (GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

struct pa_pool *pa_pool_create(void)
{
	struct pa_pool *pool = kzalloc(sizeof(*pool), GFP_CAPTURE);
	int kind;

	if (!pool)
		return NULL;
	for (kind = 0; kind < PA_RECORDS; kind++)
		INIT_LIST_HEAD(&pool->rows[kind].chunks);
	pool->salt = get_random_u64() | 1;
	pool->memo = kvcalloc(1 << MEMO_BITS, sizeof(*pool->memo), GFP_CAPTURE);
	if (pool->memo)
		return pool;
	kfree(pool);
	return NULL;
}

void pa_pool_free(struct pa_pool *pool)
{
	struct pa_block *block;

	while ((block = pool->blocks)) {
		pool->blocks = block->previous;
		kvfree(block);
		cond_resched();
	}
	kvfree(pool->memo);
	kfree(pool);
}

/* Call between bounded steps, with no spinlock held. False means give up. */
bool pa_breathe(struct pa_pool *pool)
{
	pa_ledger_refill();
	cond_resched();
	if (!pool->error && fatal_signal_pending(current))
		pool->error = -EINTR;
	return !pool->error;
}

static void *allocate(struct pa_pool *pool, size_t size)
{
	struct pa_block *block = pool->blocks;

	size = ALIGN(size, sizeof(u64));
	if (!block || pool->block_used + size > sizeof(block->bytes)) {
		block = pool->error ? NULL :
				      kvmalloc(sizeof(*block), GFP_CAPTURE);
		if (!block) {
			pool->error = pool->error ?: -ENOMEM;
			return NULL;
		}
		block->previous = pool->blocks;
		pool->blocks = block;
		pool->block_used = 0;
	}
	pool->block_used += size;
	return block->bytes + pool->block_used - size;
}

/* Returns a record with every member absent. */
void *pa_row_add(struct pa_pool *pool, enum pa_record kind)
{
	struct pa_rows *rows = &pool->rows[kind];
	size_t size = record_sizes[kind];
	size_t place = rows->count % ROWS_PER_CHUNK;
	struct pa_chunk *chunk;

	/* Descriptors cost their owner far less than their records cost us. */
	if (rows->count >= max(READ_ONCE(pa_max_objects), MIN_MAX_ROWS)) {
		pa_lose(PA_LOSS_TABLE_FULL);
		return &pool->spare;
	}
	if (!place) {
		chunk = allocate(pool, sizeof(*chunk) + size * ROWS_PER_CHUNK);
		if (!chunk)
			return &pool->spare;
		chunk->first = rows->count;
		list_add_tail(&chunk->node, &rows->chunks);
		rows->recent = rows->recent ?: chunk;
	}
	chunk = list_last_entry(&rows->chunks, struct pa_chunk, node);
	rows->count++;
	pa_record_clear(chunk->rows + place * size, size);
	return chunk->rows + place * size;
}

/* Returns NULL past the last. Quick for the first row, and near the previous. */
void *pa_row(struct pa_pool *pool, enum pa_record kind, size_t index)
{
	struct pa_rows *rows = &pool->rows[kind];
	struct pa_chunk *chunk = rows->recent;

	if (index >= rows->count)
		return NULL;
	if (index < ROWS_PER_CHUNK)
		chunk = list_first_entry(&rows->chunks, struct pa_chunk, node);
	while (index < chunk->first)
		chunk = list_prev_entry(chunk, node);
	while (index >= chunk->first + ROWS_PER_CHUNK)
		chunk = list_next_entry(chunk, node);
	rows->recent = chunk;
	return chunk->rows + (index - chunk->first) * record_sizes[kind];
}

/* Users choose some of the keys, so they must not be able to predict a bucket. */
static struct pa_note **notes_of(const struct pa_pool *pool, const void *key)
{
	return &pool->memo[(unsigned long)key * pool->salt >> (64 - MEMO_BITS)];
}

/* Does not sleep. */
void *pa_recall(const struct pa_pool *pool, enum pa_topic topic,
		const void *key)
{
	const struct pa_note *note;

	for (note = *notes_of(pool, key); note; note = note->next)
		if (note->key == key && note->topic == topic)
			return (void *)note->value;
	return NULL;
}

void pa_note(struct pa_pool *pool, enum pa_topic topic, const void *key,
	     const void *value)
{
	struct pa_note *note = allocate(pool, sizeof(*note));

	if (!note)
		return;
	*note = (struct pa_note){ *notes_of(pool, key), key, value, topic };
	*notes_of(pool, key) = note;
}

/* Returns a lasting copy, which equal texts share. */
const char *pa_text(struct pa_pool *pool, const char *text)
{
	size_t size = strlen(text) + 1;
	const void *key =
		(const void *)(unsigned long)jhash(text, size, pool->salt);
	char *copy = pa_recall(pool, PA_MEMO_TEXT, key);

	if (copy && !strcmp(copy, text))
		return copy;
	copy = allocate(pool, size);
	if (!copy)
		return "";
	memcpy(copy, text, size);
	pa_note(pool, PA_MEMO_TEXT, key, copy);
	return copy;
}

const char *pa_textf(struct pa_pool *pool, const char *format, ...)
{
	char text[MAX_TEXT];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return pa_text(pool, text);
}

/* For a string that may be freed while it is read. */
const char *pa_text_at(struct pa_pool *pool, const char *unsafe)
{
	char text[MAX_TEXT];

	return pa_text(pool, pa_peek_string(text, sizeof(text), unsafe));
}
