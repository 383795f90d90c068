/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows every object from its creation until it can be settled. */
#ifndef REFS_LEDGER_H
#define REFS_LEDGER_H

#include <sys/queue.h>

#include "refs/books.h"

/* So many released objects are remembered, to catch a put that comes late. */
#define LEDGER_GRAVES 65536
#define COUNT_UNREAD INT64_MIN

/* The objects of one address space. */
struct space;

struct ledger {
	struct books books;
	uint64_t clock;
	TAILQ_HEAD(, object) graves;
	size_t nr_graves;
	bool forgot;
};

struct call {
	struct site *site;
	uint64_t object;
	/* The real count: before a get or a put, after a new. */
	int64_t count;
	uint32_t tid;
	uint64_t stack;
};

typedef int64_t (*read_count_fn)(uint64_t object, void *data);

void ledger_init(struct ledger *ledger);
struct space *space_open(struct ledger *ledger, struct space *forked_from);
void space_record(struct space *space, const struct call *call);
void space_read_counts(struct space *space, read_count_fn read, void *data);
void space_close(struct space *space);

#endif
