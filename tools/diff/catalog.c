// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "diff/digest.h"
#include "output/text.h"
#include "snapshot/strings.h"

struct catalog {
	struct strings *strings;
	void *profiles;
	const struct profile *latest;
};

struct catalog *catalog_new(void)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));

	catalog->strings = strings_new();
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	tdestroy(catalog->profiles, free);
	strings_free(catalog->strings);
	free(catalog);
}

const char *catalog_text(struct catalog *catalog, const char *text)
{
	return strings_intern(catalog->strings, text);
}

int compare_labels(const struct label *a, const struct label *b)
{
	int order = compare_numbers(a->object, b->object);

	order = order ?: compare_text(a->comm, b->comm);
	order = order ?: compare_numbers(a->uid, b->uid);
	order = order ?: compare_text(a->kind, b->kind);
	return order ?: compare_numbers(a->inherited, b->inherited);
}

static int compare_profiles(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;
	int order = compare_labels(&a->label, &b->label);

	return order ?: memcmp(a->values, b->values, sizeof(a->values));
}

const struct profile *catalog_profile(struct catalog *catalog,
				      const struct profile *profile)
{
	const struct profile **node;
	struct profile *copy;

	if (catalog->latest && !compare_profiles(profile, catalog->latest))
		return catalog->latest;
	node = tfind(profile, &catalog->profiles, compare_profiles);
	if (!node) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = *profile;
		copy->label.comm = catalog_text(catalog, profile->label.comm);
		copy->label.kind = catalog_text(catalog, profile->label.kind);
		node = must(tsearch(copy, &catalog->profiles,
				    compare_profiles));
	}
	catalog->latest = *node;
	return *node;
}
