// SPDX-License-Identifier: GPL-2.0-only
#include "capture/capture.h"
#include "compat/system.h"
#include "ledger/churn.h"
#include "ledger/users.h"

#define MAX_USERS_PER_BUCKET 65536

/* Returns the record of @user, adding it first if need be; NULL if it is gone. */
struct pa_user_record *pa_user_row(struct pa_capture *capture,
				   const struct user_struct *user)
{
	struct pa_user_record *row =
		pa_recall(capture->pool, PA_MEMO_USER, user);

	if (row || !pa_user_exists(user))
		return row;
	row = pa_row_add(capture->pool, PA_RECORD_USER);
	row->uid = (uid_t)pa_peek_int(&user->uid);
	row->in_buffers = 0;
	row->source = user;
	pa_note(capture->pool, PA_MEMO_USER, user, row);
	return row;
}

/* Finds those that only a file, a key or a leak keeps. */
static void walk_uid_hash(struct pa_capture *capture)
{
	const struct hlist_head *table = pa_symbols[PA_SYMBOL_UID_HASH];
	const struct hlist_node *node;
	int bucket, i;

	for (bucket = 0; table && bucket < PA_UID_HASH_BUCKETS; bucket++) {
		node = pa_peek(table[bucket].first);
		for (i = 0; node && i < MAX_USERS_PER_BUCKET; i++) {
			if (!pa_breathe(capture->pool) ||
			    !pa_user_row(capture,
					 hlist_entry(node, struct user_struct,
						     uidhash_node)))
				break;
			node = pa_peek(node->next);
		}
	}
}

/* Notes each account's shift, and drops the accounts of users who are gone. */
static void add_accounts(struct pa_capture *capture)
{
	struct pa_user_record *row;
	struct pa_entry copy, *entry;
	unsigned long flags;

	pa_ledger_rewind(PA_USER);
	while (pa_next_entry(capture, &copy)) {
		row = pa_user_row(capture, copy.address);
		if (row && row->uid == copy.actor.uid) {
			row->shift = copy.user.shift;
			continue;
		}
		pa_lock(flags);
		entry = pa_ledger_find(PA_USER, copy.address);
		if (entry && !entry->user.running)
			pa_ledger_remove(entry);
		pa_unlock(flags);
	}
}

/* The counters are read last, so that their churn covers all the buffers. */
void pa_capture_users(struct pa_capture *capture)
{
	const struct user_struct *user;
	struct pa_user_record *row;
	size_t i;

	walk_uid_hash(capture);
	add_accounts(capture);
	for (i = 0; pa_breathe(capture->pool) &&
		    (row = pa_row(capture->pool, PA_RECORD_USER, i));
	     i++) {
		user = row->source;
		row->counter = __stringify(PA_USER_COUNTER);
		row->charged = pa_peek_long(&user->PA_USER_COUNTER);
		row->locked_vm = pa_user_locked_vm(user);
		row->perf_mlock = pa_user_perf_mlock(user);
		row->allowance = pa_allowance();
		row->churn = pa_churn_of(user);
		if (capture->has_unknown_payer)
			row->unpriced = true;
		/* If it was freed meanwhile, those were somebody else's bytes. */
		if (!pa_user_exists(user) ||
		    (uid_t)pa_peek_int(&user->uid) != row->uid)
			pa_record_clear(row, sizeof(*row));
	}
}
