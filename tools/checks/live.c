// SPDX-License-Identifier: GPL-2.0-only
/* Paces the captures of the running kernel. */
#include <time.h>

#include "checks/trial.h"

/* Most suspects are transients, and the early passes clear those. */
#define FIRST_GAP_MS 20
#define LAST_GAP_MS 420

struct pace {
	struct timespec last;
	long gap_ms;
};

/* Each gap is twice the last; with none yet, the turn has come. */
static void await_turn(struct pace *pace)
{
	long nanoseconds = pace->last.tv_nsec + pace->gap_ms * 1000000;

	pace->last.tv_sec += nanoseconds / 1000000000;
	pace->last.tv_nsec = nanoseconds % 1000000000;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &pace->last, NULL);
	clock_gettime(CLOCK_MONOTONIC, &pace->last);
	pace->gap_ms = pace->gap_ms ? pace->gap_ms * 2 : FIRST_GAP_MS;
	if (pace->gap_ms > LAST_GAP_MS)
		pace->gap_ms = LAST_GAP_MS;
}

void trial_run(struct trial *trial, bool calibrate)
{
	struct pace pace = { .gap_ms = FIRST_GAP_MS };

	clock_gettime(CLOCK_MONOTONIC, &pace.last);
	while (trial_is_open(trial)) {
		struct snapshot *snap;

		await_turn(&pace);
		snap = snapshot_try_load(NULL);
		if (snap)
			trial_hear(trial, snap);
		else
			trial_lose(trial, "unreadable");
		snapshot_free(snap);
	}
	if (calibrate)
		trial_calibrate(trial);
	trial_apply_calibration(trial);
}

bool baseline_take(struct baseline *baseline)
{
	struct pace pace = { 0 };
	struct snapshot *snap;

	*baseline = (struct baseline){ 0 };
	do {
		await_turn(&pace);
		snap = snapshot_try_load(NULL);
	} while (snap && baseline_add(baseline, snap));
	return snap;
}
