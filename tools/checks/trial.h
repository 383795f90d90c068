/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * No lock gives a consistent view, so one pass proves little. A trial takes
 * the discrepancies of a first pass as suspects, and hears further passes
 * until each is decided.
 */
#ifndef CHECKS_TRIAL_H
#define CHECKS_TRIAL_H

#include "checks/pass.h"

enum ruling {
	RULING_OPEN,
	RULING_CONFIRMED,
	RULING_CLEARED,
	RULING_BUSY, /* running calls hid it in too many passes */
	RULING_UNSEEN, /* an event older than the module may explain it */
	RULING_DIFFERENT, /* known objects have the same discrepancy */
};

struct accused {
	/* In the first pass. Its counts are those of the clearest proof. */
	struct reading *reading;
	enum ruling ruling;
	int sign, proofs, doubts;
	int64_t first_proof_ns;
	/* Its counts have moved, so it may be a series of transients. */
	bool restless;
};

#define BASELINE_PASSES 4

/* What was already wrong before a command ran. */
struct baseline {
	struct snapshot *snap; /* of the last pass */
	struct pass passes[BASELINE_PASSES];
	int count;
};

struct trial {
	struct pass first;
	const struct baseline *baseline;
	/* What "perfaudit clear" set aside, as cleared_load() gives it. */
	const struct snapshot *cleared;
	/* What a process of ours found, and the errno if it could not run. */
	ARRAY(struct calibration) calibrations;
	int calibration_error;
	ARRAY(struct accused) suspects;
	size_t nr_open;
	int passes;
	/* What makes every verdict unsafe, else NULL. */
	char *lost;
};

/* The last two may be NULL. All three must outlive the trial. */
void trial_begin(struct trial *trial, const struct snapshot *first,
		 const struct baseline *baseline,
		 const struct snapshot *cleared);
void trial_free(struct trial *trial);
/* The snapshot that damage must be newer than, or NULL. */
static inline const struct snapshot *trial_since(const struct trial *trial)
{
	return trial->baseline ? trial->baseline->snap : trial->cleared;
}

bool trial_is_open(const struct trial *trial);

/* Hears a later pass of the running kernel. */
void trial_hear(struct trial *trial, const struct snapshot *snap);

/* Hears saved passes, newest first; two proofs 2 s apart are enough. */
void trial_hear_earlier(struct trial *trial, const struct snapshot *snap);

void trial_rule(struct trial *trial, struct accused *suspect,
		enum ruling ruling);
/* The sum of the losses that can falsify a verdict. */
int64_t count_losses(const struct snapshot *snap);
void trial_lose(struct trial *trial, const char *what);

/* Takes over @snap, and says whether another pass would make it clearer. */
bool baseline_add(struct baseline *baseline, struct snapshot *snap);
void baseline_free(struct baseline *baseline);

/* live.c: captures and calibrates until the trial is closed or the baseline clear. */
void trial_run(struct trial *trial, bool calibrate);
bool baseline_take(struct baseline *baseline);

/* saved.c: the records with which a snapshot carries its own trial. */
void trial_save(const struct trial *trial, FILE *out);
void trial_restore(struct trial *trial);
const struct suspect *saved_suspect(const struct snapshot *snap,
				    const struct reading *like);
void trial_save_findings(const struct trial *trial, size_t findings, FILE *out);

/* cleared.c: NULL unless something was set aside in the load that @now is of. */
struct snapshot *cleared_load(const struct snapshot *now);
void cleared_store(const struct trial *trial, size_t findings);
void cleared_forget(void);

/* calibration.c */
void trial_calibrate(struct trial *trial);
/* Rules on the suspects whose count this kernel keeps differently. */
void trial_apply_calibration(struct trial *trial);
bool counts_differently(const struct trial *trial, const char *name);

/* judge.c */
void trial_conclude(const struct trial *trial, struct judgement *judgement,
		    const struct suppressions *suppressions);

#endif
