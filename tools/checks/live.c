// SPDX-License-Identifier: GPL-2.0-only
/* Paces the captures of the running kernel. */
#include <time.h>

#include "checks/trial.h"

/* Most suspects are transients, and the early passes clear those. */
#define FIRST_GAP_MS 20
#define LAST_GAP_MS 420

static void sleep_until(struct timespec *since, long gap_ms)
{
	long nanoseconds = since->tv_nsec + gap_ms * 1000000;

	since->tv_sec += nanoseconds / 1000000000;
	since->tv_nsec = nanoseconds % 1000000000;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, since, NULL);
	clock_gettime(CLOCK_MONOTONIC, since);
}

void trial_run(struct trial *trial)
{
	long gap_ms = FIRST_GAP_MS;
	struct timespec last;

	clock_gettime(CLOCK_MONOTONIC, &last);
	while (trial_is_open(trial)) {
		struct snapshot *snap;

		sleep_until(&last, gap_ms);
		gap_ms = gap_ms * 2 < LAST_GAP_MS ? gap_ms * 2 : LAST_GAP_MS;
		snap = snapshot_try_load(NULL);
		if (snap)
			trial_hear(trial, snap);
		else
			trial_lose(trial, "unreadable");
		snapshot_free(snap);
	}
}

bool baseline_take(struct baseline *baseline)
{
	struct snapshot *snap;

	*baseline = (struct baseline){ 0 };
	do {
		snap = snapshot_try_load(NULL);
	} while (snap && baseline_add(baseline, snap));
	return snap;
}
