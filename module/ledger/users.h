/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Users' counters. Charges and refunds are inline arithmetic that no probe can
 * see, so the ledger adds up what each operation should do, and reads the
 * counter when none of that user's is running. Such a stretch is a window.
 */
#ifndef PERFAUDIT_LEDGER_USERS_H
#define PERFAUDIT_LEDGER_USERS_H

#include "ledger/ledger.h"
#include "records.h"

/* While a counter may move in a way that we cannot price, no window counts. */
void pa_doubt_begin(void);
void pa_doubt_end(void);

bool pa_user_exists(const struct user_struct *user);

/* The caller of these holds pa_ledger_lock. */
void pa_doubt(void);
u32 pa_doubts(void);
bool pa_doubted_since(u32 before);
bool pa_user_operation_begins(const struct user_struct *user);
void pa_user_operation_ends(const struct user_struct *user,
			    struct pa_operation_record *operation);

#endif
