/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REFS_HELPERS_H
#define REFS_HELPERS_H

#include "refs/ledger.h"

/* Looks the site's location up, and returns the name of its function. */
const char *site_function(struct site *site);

/* Whether its function gets, or puts, on behalf of that function's callers. */
bool site_is_in_helper(struct site *site);

#endif
