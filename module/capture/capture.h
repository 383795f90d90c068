/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture: walk to bring the ledger up to date, then copy what it knows. */
#ifndef PERFAUDIT_CAPTURE_H
#define PERFAUDIT_CAPTURE_H

#include "capture/pool.h"
#include "ledger/events.h"
#include "ledger/journal.h"
#include "ledger/losses.h"

enum pa_purpose {
	PA_FOR_LOADING, /* adopts what the walks reach, and no more */
	PA_FOR_TABLE, /* or for nobody, to repair the ledger */
	PA_FOR_SNAPSHOT, /* after which the losses so far count as reported */
};

/**
 * struct pa_capture - the state of the one running capture
 * @pool: receives the records
 * @now_ns: what ages are counted from
 * @patience_ms: how much longer to wait for address spaces' locks, in all
 * @abandoned: per global count, the events in it that will never be installed
 * @opens_asleep: tasks older than the module that wait inside perf_event_open()
 * @losses_before: the counts before the ledger was repaired
 * @journal: the journal's totals when it was copied
 * @began_damaged: this capture has to repair the ledger
 * @has_unknown_payer: some buffer is charged to a user that is unknown
 * @callbacks_ran: RCU callbacks have been waited for
 * @event: room for a copy of the event being described
 * @context: and of a context
 * @scratch: room for a page
 */
struct pa_capture {
	struct pa_pool *pool;
	u64 now_ns;
	int patience_ms;
	long abandoned[PA_COUNTS];
	long opens_asleep;
	long losses_before[PA_LOSSES];
	struct pa_journal_totals journal;
	bool began_damaged;
	bool has_unknown_payer;
	bool callbacks_ran;
	struct perf_event event;
	struct perf_event_context context;
	char scratch[PAGE_SIZE] __aligned(sizeof(long));
};

struct pa_pool *pa_capture(enum pa_purpose purpose);

/* Captures after a loss, so that the hooks need not wait for a reader. */
void pa_repair_start(void);
void pa_repair_stop(void);

/* In the order in which they must run. */
void pa_capture_events(struct pa_capture *capture);
void pa_capture_event_churn(struct pa_capture *capture);
void pa_capture_counters(struct pa_capture *capture);
void pa_capture_contexts(struct pa_capture *capture);
void pa_capture_buffers(struct pa_capture *capture);
void pa_capture_users(struct pa_capture *capture);
void pa_capture_address_spaces(struct pa_capture *capture);
void pa_capture_borrowed(struct pa_capture *capture);
void pa_capture_journal(struct pa_capture *capture);
void pa_capture_status(struct pa_capture *capture, bool census, bool report);

struct pa_task_record *pa_capture_task(struct pa_capture *capture,
				       struct task_struct *task,
				       const struct mm_struct *mm);
void pa_capture_kind(struct pa_capture *capture, struct pa_event_record *row);
struct pa_user_record *pa_user_row(struct pa_capture *capture,
				   const struct user_struct *user);

const char *pa_pmu_name(struct pa_capture *capture, const struct pmu *pmu);
const char *pa_cgroup_path(struct pa_capture *capture,
			   const struct cgroup *cgroup);
enum pa_word_task_state pa_task_state(const struct task_struct *task);
bool pa_next_entry(struct pa_capture *capture, struct pa_entry *copy);
void pa_drop_entry(const struct pa_entry *copy);

static inline s64 pa_age_ms(const struct pa_capture *capture, u64 then_ns)
{
	if (!then_ns)
		return PA_NONE;
	return then_ns < capture->now_ns ?
		       (capture->now_ns - then_ns) / NSEC_PER_MSEC :
		       0;
}

#endif
