/* SPDX-License-Identifier: GPL-2.0-only */
/* Recent mapping operations. The caller holds pa_ledger_lock. */
#ifndef PERFAUDIT_LEDGER_JOURNAL_H
#define PERFAUDIT_LEDGER_JOURNAL_H

#include "records.h"

struct pa_journal_totals {
	u64 seq;
	u64 refusals;
	u64 unbalanced;
};

const struct pa_journal_totals *pa_journal_totals(void);
void pa_journal_add(struct pa_operation_record *operation);
void pa_journal_blame(uid_t uid, u64 window, long shift);
const struct pa_operation_record *pa_journal_after(u64 seq);

#endif
