// SPDX-License-Identifier: GPL-2.0-only
/*
 * While the ledger is damaged the hooks blame nothing, so a loss must not wait
 * for a reader. The kernel tells nobody of a missed probe, hence the polling.
 */
#include <linux/workqueue.h>

#include "capture/capture.h"
#include "ledger/hooks.h"

#define POLL (2 * HZ)
#define LONGEST_PAUSE (128 * HZ)

static void repair(struct work_struct *work);
static DECLARE_DELAYED_WORK(repair_work, repair);

static void poll_after(unsigned long delay)
{
	queue_delayed_work(system_long_wq, &repair_work,
			   round_jiffies_relative(delay));
}

static void repair(struct work_struct *work)
{
	/* A loss that keeps coming back must not keep a CPU busy. */
	static unsigned long pause = POLL, not_before;
	struct pa_pool *pool;

	if (!pa_is_damaged()) {
		pause = POLL;
		not_before = 0;
	} else if ((!not_before || time_after_eq(jiffies, not_before)) &&
		   pa_hooks_work()) {
		pool = pa_capture(PA_FOR_TABLE);
		if (!IS_ERR(pool))
			pa_pool_free(pool);
		not_before = jiffies + pause;
		pause = min_t(unsigned long, 2 * pause, LONGEST_PAUSE);
	}
	poll_after(POLL);
}

void pa_repair_start(void)
{
	poll_after(POLL);
}

void pa_repair_stop(void)
{
	cancel_delayed_work_sync(&repair_work);
}
