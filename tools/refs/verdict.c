// SPDX-License-Identifier: GPL-2.0-only
/* Turns the books into findings, or says why they cannot be trusted. */
#include <fnmatch.h>
#include <sys/wait.h>

#include "lib/json.h"
#include "lib/text.h"
#include "refs/verdict.h"

static struct reason because(const char *name, const char *text)
{
	return (struct reason){ name, text };
}

/* A put too many is never on purpose, so only leaks can be ignored. */
static bool is_ignored(const struct blame *blame, const struct words *ignored)
{
	for_each(pattern, *ignored)
		if (!fnmatch(*pattern, blame->creator, 0))
			return !blame->group->over_put;
	return false;
}

/* What only a library holds is often held for another leak, so it is last. */
static int compare_findings(const void *a, const void *b)
{
	const struct blame *x = a, *y = b;

	return compare_numbers(y->group->over_put, x->group->over_put) ?:
		       compare_numbers(!x->callers.at->name, !y->callers.at->name) ?:
		       compare_numbers(y->group->references, x->group->references) ?:
		       compare_text(x->creator, y->creator);
}

/* Something that can make up a finding as well as hide one. */
static struct reason unreliable(const struct books *books,
				const struct run *run)
{
	if (run->lost_calls || run->ring_filled)
		return because("lost_records",
			       scratch("a full buffer lost %s; raise --buffer-kb",
				       counted(run->lost_calls, "call")));
	if (books->bad_counts)
		return because("bad_count",
			       scratch("%s had no likely count there when new; "
				       "check --count-offset and --count-size",
				       counted(books->bad_counts, "object")));
	return (struct reason){};
}

/* A program that was cut short had no chance to put what it held. */
static struct reason cut_short(const struct run *run)
{
	if (run->abandoned)
		return because("still_running",
			       "descendants of the command were still running; let them end");
	if (WIFSIGNALED(run->status))
		return because("killed",
			       "a signal ended the command before it could put what it held; "
			       "let it exit by itself");
	return (struct reason){};
}

/* An inlined put looks like a leak, and an inlined get like a put too many. */
static struct reason inlining(const struct verdict *verdict,
			      const struct run *run)
{
	const char *inlined = NULL;

	for_each(blame, verdict->findings) {
		inlined = blame->group->over_put ? run->inlined_get :
						   run->inlined_put;
		if (!inlined || run->counted)
			return (struct reason){};
	}
	return because("inlined",
		       scratch("%s is also inlined, where no probe sees it; "
			       "give --count-offset, or build with -fno-inline",
			       printable(inlined)));
}

static struct reason unseen(const struct books *books)
{
	if (!books->objects)
		return because("no_objects",
			       "no --new function returned an object; "
			       "check that the command uses that very file, and that the "
			       "calls are not inlined");
	if (books->late_puts)
		return because("forgotten",
			       scratch("%s on unknown objects may be too many, for objects "
				       "released long before; name every constructor with --new",
				       counted(books->late_puts, "put")));
	if (books->unconfirmed)
		return because("unconfirmed",
			       scratch("%s had untraced references when last seen, in a process "
				       "that could not be read at its end; "
				       "run that program as the command",
				       counted(books->unconfirmed, "object")));
	return (struct reason){};
}

static struct json_object *list_not_covered(const struct books *books,
					    const struct run *run)
{
	struct json_object *list = must(json_object_new_array());
	int64_t gets = books->strays[ROLE_GET], puts = books->strays[ROLE_PUT];

	json_put_remark(list, "unknown_objects", gets + puts,
			scratch("%s and %s on objects that no --new function returned",
				counted(gets, "get"), counted(puts, "put")));
	json_put_remark(list, "unseen_puts", books->vanished,
			scratch("%s went with no last put, and the memory was reused; "
				"a reported leak may be such an object",
				counted(books->vanished, "object")));
	json_put_remark(list, "inlined_calls", run->counted ? 0 : ABSENT,
			"inlined gets and puts; --count-offset shows them");
	return list;
}

struct verdict verdict_reach(const struct books *books, const struct run *run,
			     const struct words *ignored)
{
	struct verdict verdict = {};
	bool over_put = false;

	for_each(group, books->groups) {
		struct blame blame = blame_group(group);

		if (is_ignored(&blame, ignored)) {
			verdict.suppressed++;
			continue;
		}
		over_put |= group->over_put;
		*scratch_add(verdict.findings) = blame;
	}
	array_sort(verdict.findings, compare_findings);
	verdict.not_covered = list_not_covered(books, run);

	verdict.reason = unreliable(books, run);
	if (!verdict.reason.name && !over_put)
		verdict.reason = cut_short(run);
	if (!verdict.reason.name)
		verdict.reason = verdict.findings.count ?
					 inlining(&verdict, run) :
					 unseen(books);

	if (verdict.reason.name)
		verdict.status = STATUS_INCONCLUSIVE;
	else if (verdict.findings.count)
		verdict.status = STATUS_FOUND;
	return verdict;
}
