// SPDX-License-Identifier: GPL-2.0-only
/* Says why a verdict is inconclusive, and what to do about it. */
#include <sys/param.h>

#include "report/remarks.h"

static const char unconfirmed_words[] =
	"one snapshot cannot tell a fault from a running call (%s, such as %s). "
	"Add a later snapshot of this boot, 2 s or more apart, or save one with "
	"'perfaudit snapshot', which confirms what it finds";

static const char *loss_words(const char *loss)
{
	static const struct {
		const char *name, *words;
	} losses[] = {
		{ "probes_off", "kprobes or ftrace were switched off" },
		{ "probes_missed",
		  "one of the module's hooks may not have run" },
		{ "births_missed", "an event was created unseen" },
		{ "table_full", "the module's table was full" },
		{ "no_memory", "the module's reserve of memory ran dry" },
		{ "reloaded", "the module was reloaded meanwhile" },
		{ "unreadable", "a further snapshot could not be read" },
		{ "openers_lost",
		  "--track-events missed some of the command's events; try again" },
		{ "trace_full",
		  "the trace's table was full; raise the module's max_traced parameter" },
		{ "trace_sites",
		  "too many places took memory; repeat a smaller part of the command" },
		{ "trace_missed",
		  "too many tasks were in one call; raise the module's sleepers parameter" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		if (!strcmp(losses[i].name, loss))
			return losses[i].words;
	}
	return "the module lost records";
}

/* A parameter of the module that bounds its room. */
struct cap {
	const char *loss, *parameter;
	int64_t value, per_loss;
	/* No value gives less room than @least, or more than @most. */
	int64_t least, most;
	/* Set if the cap is only one of the loss's causes. */
	const char *lead;
};

/* Each entry or call that found no room counts as one loss. */
static const char *advice_on(const struct cap *cap, int64_t lost)
{
	int64_t room = MAX(cap->value, cap->least);

	if (room >= cap->most)
		return "which cannot be raised, so lessen the load";
	if (lost > (cap->most - room) / cap->per_loss)
		return scratch("and can be raised to %" PRId64, cap->most);
	return scratch("and %" PRId64 " would have held",
		       room + lost * cap->per_loss);
}

static const char *remedy_for(const struct snapshot *snap, const char *name)
{
	const struct cap caps[] = {
		{ "table_full", "max_objects", snap->header.max_objects, 1, 0,
		  UINT32_MAX, NULL },
		{ "no_memory", "reserve", snap->header.reserve, 1, 0, 1 << 20,
		  NULL },
		/* Some hooks have room for half as many, and none for under 32. */
		{ "probes_missed", "sleepers", snap->header.sleepers, 2, 64,
		  1 << 16, "try again. If too many tasks were in one call: " },
	};
	int64_t lost = 0;

	for_each(loss, snap->losses)
		if (!compare_text(loss->name, name))
			lost = loss->count;
	for (size_t i = 0; i < ARRAY_SIZE(caps) && lost > 0; i++)
		if (!strcmp(caps[i].loss, name) && known(caps[i].value))
			return scratch("%s%s is %" PRId64 ", %s",
				       caps[i].lead ?: "", caps[i].parameter,
				       caps[i].value,
				       advice_on(&caps[i], lost));
	return "the module repairs itself, so try again";
}

static const char *explain_loss(const struct audit *audit)
{
	const struct feature *births =
		snapshot_feature(audit->first.snap, "births");

	if (births && !births->available)
		return scratch("the module cannot see births on this kernel; that needs %s",
			       births->needs ?: "?");
	return scratch("%s; %s", loss_words(audit->lost),
		       remedy_for(audit->first.snap, audit->lost));
}

const char *reason_name(const struct verdict *verdict)
{
	static const char *const names[] = {
		[REASON_MAPS_UNREAD] = "maps_unread",
		[REASON_UNCONFIRMED] = "unconfirmed",
		[REASON_INTERRUPTED] = "interrupted",
		[REASON_INPUT_DIFFERED] = "input_differed",
		[REASON_COMMAND_FAILED] = "command_failed",
		[REASON_NOT_COVERED] = "not_covered",
	};

	return verdict->reason == REASON_LOSS ? verdict->cause :
						names[verdict->reason];
}

const char *reason_words(const struct verdict *verdict)
{
	const struct task *task = verdict->example ? verdict->example->record :
						     NULL;

	if (verdict->reason == REASON_MAPS_UNREAD && task)
		return scratch("the address space of %s stayed locked; try again once it runs",
			       task_words(task->comm, task->tid));
	if (verdict->example)
		return scratch(unconfirmed_words,
			       counted(count_asides(verdict,
						    REMARK_UNCONFIRMED),
				       "wrong count"),
			       class_names[verdict->example->rule->class]);
	switch (verdict->reason) {
	case REASON_LOSS:
		return verdict->audit.lost ? explain_loss(&verdict->audit) :
					     loss_words(verdict->cause);
	case REASON_INTERRUPTED:
		return "a signal ended the repeats early";
	case REASON_COMMAND_FAILED:
		return "the command may not have done its work; --ignore-status accepts that";
	case REASON_NOT_COVERED:
		return scratch("%" PRId64 " not judged",
			       count_not_covered(verdict, true));
	default:
		return verdict->cause;
	}
}
