// SPDX-License-Identifier: GPL-2.0-only
/* Words for the evidence that was set aside. */
#include "report/explain.h"
#include "report/remarks.h"
#include "report/unclosed.h"
#include "snapshot/notes.h"
#include "verdict/trial.h"

/* These give the figures of one aside, from the evidence of its remark. */

static const char *feature_words(const struct aside *aside)
{
	const struct feature *feature = aside->evidence;

	return scratch("(needs %s)", feature->needs ?: "?");
}

static const char *given_words(const struct aside *aside)
{
	return aside->evidence;
}

static const char *class_words(const struct aside *aside)
{
	return class_names[((const struct reading *)aside->evidence)
				   ->rule->class];
}

static const char *reference_words(const struct aside *aside)
{
	static const char *const why[] = {
		[HOLDER_SHARED] = "that live events may share",
		[HOLDER_FOREIGN] = "that another holder may have",
		[HOLDER_RELEASED] = "that live events took, and that were put",
	};
	const struct borrowed *module = aside->evidence;

	return scratch("%s on %s %s", counted(aside->amount, "reference"),
		       module->name ?: "?", why[aside->holder]);
}

static const char *survivor_words(const struct aside *aside)
{
	const struct task *task = aside->evidence;

	return scratch("%s outlived the command, and holds %s",
		       task_words(task->comm, task->pid),
		       counted(task->held, "event"));
}

static const char *untried_words(const struct aside *aside)
{
	const struct missing_counter *counter = aside->evidence;

	return scratch("counter %d of %s on CPU %d, where copies got %s (%s)",
		       counter->counter, counter->pmu ?: "?", counter->cpu,
		       counted(__builtin_popcountll(counter->got), "other"),
		       counter->doubt);
}

#define FIGURES_SHOWN 8
#define SURVIVORS_SHOWN 20

/*
 * A line has @start, the count with its @noun, @text, and then after @lead the
 * @figures of the first few asides. One that is @alone gets a line for each.
 */
static const struct remark_wording {
	const char *start, *noun, *text, *lead;
	const char *(*figures)(const struct aside *aside);
	bool alone, one_example;
} wordings[NR_REMARKS] = {
/* clang-format off */
#define FEATURE(words) { .text = (words), .lead = " ", .figures = feature_words }
	[REMARK_JOURNAL] = FEATURE("the call behind a wrong charge, and who paid"),
	[REMARK_BUFFER_LAYOUT] = FEATURE("the counts inside buffers"),
	[REMARK_GLOBAL_COUNTERS] = FEATURE("global counters"),
	[REMARK_BREAKPOINT_SLOTS] = FEATURE("breakpoint slots"),
	[REMARK_ALL_USERS] = FEATURE("users without a task or a buffer"),
	[REMARK_TASK_REFERENCES] = FEATURE("references on tasks"),
	[REMARK_MODULE_REFERENCES] = FEATURE("references on modules"),
	[REMARK_MODULE_TRACEPOINTS] = FEATURE("references that events leave on modules"),
	[REMARK_CENSUS] = { .text = CENSUS_WORDS },
	[REMARK_HIDDEN_HOLDERS] = { NULL, "event",
		"with no visible holder (a socket, io_uring, a running call)" },
	[REMARK_HIDDEN_MAPPINGS] = { NULL, "buffer",
		"mapped out of sight, as by an exiting process" },
	[REMARK_SHARED_COUNTER] = { "a surplus of", "user",
		"that may be io_uring's, BPF's or older" },
	[REMARK_FOREIGN_REFERENCES] = { NULL, "module or task",
		"with references that may not be perf's", ": ", reference_words },
	[REMARK_DEBUGGER_SLOTS] = { NULL, "CPU",
		"whose breakpoint slots a kernel debugger may be using" },
	[REMARK_BEFORE_LOAD] = {
		.text = "buffers, contexts and references that leaked before the load" },
	[REMARK_PAST_LOSS] = {
		.text = "what leaked or drifted while the module was losing records" },
	[REMARK_COUNTS_DIFFERENTLY] = { NULL, NULL, "this kernel counts differently",
		": ", given_words },
	[REMARK_CALIBRATION] = { NULL, NULL,
		"whether this kernel counts differently; calibration failed", ": ", given_words },
	[REMARK_BUSY] = { NULL, "count", "that never stood still", ", such as ", class_words,
		.one_example = true },
	[REMARK_OLDER_EVENTS] = { NULL, "count",
		"with a surplus that an event older than the module may explain" },
	[REMARK_UNCONFIRMED] = { NULL, "count", "wrong in one snapshot only" },
	[REMARK_UNHOOKED] = { NULL, NULL, "what is taken or given back in", " ", given_words },
	[REMARK_UNWATCHED] = { NULL, NULL, "counts that this kernel does not show", ": ",
		given_words },
	[REMARK_SHIFTS] = { NULL, "shift", "that another thread, io_uring or BPF may have made",
		": ", shift_words },
	[REMARK_MAPS_UNREAD] = { "the mappings of", "task", UNREAD_MAPS_WORDS },
	[REMARK_BLURRED_SITE] = { .figures = site_words, .alone = true },
	[REMARK_RARE_SITE] = { .figures = site_words, .alone = true },
	[REMARK_KERNEL_LOG] = { NULL, NULL, "warnings in the kernel's log", ": ", given_words },
	[REMARK_NO_TRIAL] = { NULL, NULL, "whether drivers lost counters", ": ", given_words },
	[REMARK_UNTRIED_COUNTERS] = { NULL, "counter",
		"that the command used, and no event could get afterwards", ": ", untried_words },
	[REMARK_UNTRACKED] = { NULL, NULL, "some of the command's events", ": ", given_words },

	[REMARK_FIRST_USE] = { .figures = site_words, .alone = true },
	[REMARK_REPLACED] = { .figures = site_words, .alone = true },
	[REMARK_SHARED_COUNT] = { NULL, "reference",
		"where a count moved in a call while other tasks ran", ", such as ", site_words,
		.one_example = true },
	[REMARK_KERNEL_ADVICE] = { "the kernel logged", "line", "with no report of a fault",
		", such as ", given_words, .one_example = true },
	[REMARK_SURVIVOR] = { .figures = survivor_words, .alone = true },
	[REMARK_TRACKED] = { .figures = tracked_words, .alone = true },
	[REMARK_FURTHER_RUNS] = { "--repeat ran the command", "more time",
		"to judge what it had left" },
	[REMARK_BLAME_CUT_SHORT] = { NULL, NULL, "--blame ended early", ": ", given_words },
	[REMARK_BLAME_RERUNS] = { "--blame ran the command", "more time", "to see stacks" },
	[REMARK_BLAME_TOOK_SLOT] = {
		.text = "the command lacked the breakpoint slot that --blame was using" },
	[REMARK_BLAME_HAD_NO_SLOT] = {
		.text = "--blame found no free breakpoint slot; see 'perfaudit slots'" },
	/* clang-format on */
};

static const char *figures_of(const struct verdict *verdict, enum remark remark)
{
	const struct remark_wording *words = &wordings[remark];
	const char *all = NULL;
	int shown = 0;

	for_each(aside, verdict->asides) {
		if (aside->remark != remark || !aside->evidence ||
		    !words->figures)
			continue;
		if (shown++ == FIGURES_SHOWN)
			return join(all, "; ", "and more");
		all = join(all, words->figures == given_words ? ", " : "; ",
			   words->figures(aside));
		if (words->one_example)
			break;
	}
	return all;
}

static void add_lines(struct json_object *to, const struct verdict *verdict,
		      enum remark remark)
{
	const struct remark_wording *words = &wordings[remark];
	int64_t count = count_asides(verdict, remark), lines = 0;
	const char *text = words->start;

	for_each(aside, verdict->asides)
		if (words->alone && aside->remark == remark &&
		    (remark != REMARK_SURVIVOR || lines++ < SURVIVORS_SHOWN))
			json_put_remark(to, remark_names[remark], aside->count,
					words->figures(aside));
	if (words->alone || !count)
		return;
	if (words->noun)
		text = join(text, " ", counted(count, words->noun));
	/* A note's text is a clause of its own. */
	text = join(text, remark < REMARK_FIRST_USE ? " " : ", ", words->text);
	json_put_remark(to, remark_names[remark], count,
			join(text, words->lead, figures_of(verdict, remark)));
}

struct json_object *not_covered_of(const struct verdict *verdict)
{
	struct json_object *list = must(json_object_new_array());

	for (enum remark remark = NO_REMARK + 1; remark < REMARK_FIRST_USE;
	     remark++) {
		size_t next = json_object_array_length(list);

		add_lines(list, verdict, remark);
		while (next < json_object_array_length(list))
			json_put_flag(json_object_array_get_idx(list, next++),
				      "accepted",
				      is_accepted(verdict->suppressions,
						  remark));
	}
	return list;
}

struct json_object *notes_of(const struct verdict *verdict)
{
	struct json_object *list = find_notes(verdict->audit.first.snap, NULL);

	for (enum remark remark = REMARK_FIRST_USE; remark < NR_REMARKS;
	     remark++)
		add_lines(list, verdict, remark);
	if (verdict->reason && verdict->findings.count)
		json_put_remark(list, "inconclusive", ABSENT,
				scratch("leaks were not judged: %s: %s",
					reason_name(verdict),
					reason_words(verdict)));
	return list;
}
