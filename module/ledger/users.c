// SPDX-License-Identifier: GPL-2.0-only
#include "ledger/journal.h"
#include "ledger/losses.h"
#include "ledger/users.h"

static atomic_t doubts;
static atomic_t doubts_running;

void pa_doubt(void)
{
	atomic_inc(&doubts);
}

void pa_doubt_begin(void)
{
	atomic_inc_return(&doubts_running);
}

void pa_doubt_end(void)
{
	pa_doubt();
	atomic_dec_return(&doubts_running);
}

u32 pa_doubts(void)
{
	return atomic_read(&doubts);
}

/* Whether there is doubt now, or was since pa_doubts() returned @before. */
bool pa_doubted_since(u32 before)
{
	return atomic_read_acquire(&doubts_running) || pa_is_damaged() ||
	       pa_doubts() != before;
}

/* A user_struct is freed at once, without RCU, but is unhashed before. */
bool pa_user_exists(const struct user_struct *user)
{
	const struct hlist_node *node = &user->uidhash_node;
	struct hlist_node **link;
	int tries;

	/* The link moves when a neighbour comes or goes. */
	for (tries = 0; tries < 3; tries++) {
		link = pa_peek(node->pprev);
		if (pa_peek_int(&user->__count) > 0 && pa_peek(*link) == node)
			return true;
	}
	return false;
}

static struct pa_entry *adopt_user(const struct user_struct *user)
{
	uid_t uid = pa_peek_int(&user->uid);
	struct pa_entry *entry;

	if (!user)
		return NULL;
	entry = pa_ledger_find(PA_USER, user);
	if (!entry) {
		entry = pa_ledger_add(PA_USER, user);
	} else if (entry->actor.uid != uid) {
		entry->user.shift = 0;
		if (entry->user.running)
			pa_doubt();
	}
	if (entry)
		entry->actor.uid = uid;
	return entry;
}

/* Returns whether it has a window, and so must be ended with @user. */
bool pa_user_operation_begins(const struct user_struct *user)
{
	struct pa_entry *entry = adopt_user(user);

	if (!entry)
		return false;
	if (!entry->user.running++) {
		entry->user.expected = pa_peek_long(&user->PA_USER_COUNTER);
		entry->user.window = pa_journal_totals()->seq + 1;
		entry->user.doubts = pa_doubts();
	}
	return true;
}

/* Journals @operation too, since a shift must find it there. */
void pa_user_operation_ends(const struct user_struct *user,
			    struct pa_operation_record *operation)
{
	struct pa_entry *entry = user ? pa_ledger_find(PA_USER, user) : NULL;
	s64 counter = pa_peek_long(&user->PA_USER_COUNTER);
	long shift;

	/* The last unmap may have dropped the last reference. */
	if (entry && pa_user_exists(user) &&
	    pa_peek_int(&user->uid) == operation->uid)
		operation->user_after = counter;
	pa_journal_add(operation);
	if (!entry)
		return;

	if (operation->user_due == PA_NONE || operation->user_after == PA_NONE)
		entry->user.doubts--;
	else
		entry->user.expected += operation->user_due;
	if (--entry->user.running)
		return;
	shift = counter - entry->user.expected;
	if (!shift || pa_doubted_since(entry->user.doubts))
		return;
	entry->user.shift += shift;
	pa_journal_blame(operation->uid, entry->user.window, shift);
}
