/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory of one capture, freed all at once. Everything here may sleep.
 * Running out of memory sets @error and hands out something harmless, so
 * callers need no error paths: pa_may_continue() ends their loops.
 */
#ifndef PERFAUDIT_CAPTURE_POOL_H
#define PERFAUDIT_CAPTURE_POOL_H

#include "records.h"

#define PA_MEMO_BITS 13

/* The memo maps an address to a row or text. A topic says what it is of. */
enum pa_topic {
	PA_MEMO_TEXT,
	PA_MEMO_TASK,
	PA_MEMO_FILES,
	PA_MEMO_MM,
	PA_MEMO_USER,
	PA_MEMO_CGROUP,
	PA_MEMO_PMU,
	PA_MEMO_REGISTERED,
	PA_MEMO_CONFIG,
	PA_MEMO_UNOWNED,
	PA_MEMO_BPF,
	PA_MEMO_BPF_OBJECT,
	PA_MEMO_ITEM,
	PA_MEMO_TALLY,
};

struct pa_rows {
	struct list_head list;
	size_t count;
	/* The last row looked up, since rows are read in order. */
	struct list_head *cursor;
	size_t cursor_index;
};

struct pa_pool {
	struct pa_rows rows[PA_RECORDS];
	struct pa_block *blocks;
	size_t block_used;
	struct pa_note *memo[1 << PA_MEMO_BITS];
	unsigned long wanted;
	u64 salt;
	int error;
	/* Stands in for a record that is not wanted, or could not be allocated. */
	union pa_any_record spare;
};

struct pa_pool *pa_pool_create(unsigned long wanted);
void pa_pool_free(struct pa_pool *pool);
bool pa_may_continue(struct pa_pool *pool);

void *pa_row_add(struct pa_pool *pool, enum pa_record kind);
void *pa_row(struct pa_pool *pool, enum pa_record kind, size_t index);

void *pa_recall(struct pa_pool *pool, enum pa_topic topic, const void *key);
void pa_note(struct pa_pool *pool, enum pa_topic topic, const void *key,
	     const void *value);

/* Counts how often something points to @key. Returns the count so far. */
long pa_tally_add(struct pa_pool *pool, const void *key);
long pa_tally(struct pa_pool *pool, const void *key);

const char *pa_text(struct pa_pool *pool, const char *text);
__printf(2, 3) const
	char *pa_textf(struct pa_pool *pool, const char *format, ...);
const char *pa_text_at(struct pa_pool *pool, const char *unsafe);

#endif
