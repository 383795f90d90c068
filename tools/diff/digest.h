/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_DIFF_DIGEST_H
#define PERFAUDIT_DIFF_DIGEST_H

/*
 * A digest is what the diff needs of a snapshot. It is a tenth of the size, so
 * only one whole snapshot is in memory at a time.
 */

#include "snapshot/snapshot.h"

#define MAX_VALUES 10

enum object {
	OBJECT_USER,
	OBJECT_TASK,
	OBJECT_CONTEXT,
	OBJECT_EVENT,
	OBJECT_BUFFER,
	OBJECT_COUNTER,
	NR_OBJECTS
};

/* ABSENT means "none" in a VALUE_NAME, and "unknown" in the others. */
enum value_type {
	VALUE_AMOUNT, /* a group shows its total */
	VALUE_BALANCE, /* an amount that must not be negative */
	VALUE_COUNT, /* shown when it changes, and totalled between boots */
	VALUE_NAME, /* an id or a word, which cannot be added up */
};

struct value_info {
	const char *name;
	enum value_type type;
	const char *const *words;
};

struct object_info {
	const char *name;
	struct value_info values[MAX_VALUES + 1]; /* ends with an empty one */
};

extern const struct object_info object_infos[NR_OBJECTS];

/* What makes objects alike. */
struct label {
	enum object object;
	bool inherited;
	int64_t uid;
	const char *comm, *kind;
};

/* Shared by all objects that agree in it. */
struct profile {
	struct label label;
	int64_t values[MAX_VALUES];
};

struct item {
	int64_t id;
	int64_t born; /* tells apart tasks that had the same id */
	const struct profile *profile;
	int pid;
	bool involved; /* perf has to do with it */
	bool selected; /* it passes the filter */
};

/* ABSENT lets everything pass. */
struct filter {
	int64_t pid, uid;
};

struct digest {
	const char *name, *gaps;
	struct header header;
	ARRAY(struct item) items[NR_OBJECTS]; /* sorted by compare_items() */
};

/* Owns the text and the profiles of any number of digests. */
struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);
const char *catalog_text(struct catalog *catalog, const char *text);
const struct profile *catalog_profile(struct catalog *catalog,
				      const struct profile *profile);

int compare_labels(const struct label *a, const struct label *b);
int compare_items(const struct item *a, const struct item *b);

void digest_make(struct digest *digest, const struct snapshot *snap,
		 const struct filter *filter, struct catalog *catalog);
/* A counter that only @other lists exists all the same, with an unknown value. */
void digest_add_unknown_counters(struct digest *digest,
				 const struct digest *other,
				 struct catalog *catalog);
void digest_free(struct digest *digest);

static inline int64_t sum_known(int64_t a, int64_t b)
{
	return known(a) && known(b) ? a + b : ABSENT;
}

#endif
