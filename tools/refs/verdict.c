// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "output/text.h"
#include "refs/verdict.h"

static struct remark remark(const char *name, int64_t count, const char *text)
{
	return (struct remark){ name, count, xstrdup(text) };
}

/* A put too many is never on purpose, so only leaks can be ignored. */
static bool is_ignored(const struct blame *blame, const struct names *ignored)
{
	for_each(pattern, ignored->list)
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
static struct remark doubt_all(const struct books *books, const struct run *run)
{
	if (run->lost_calls || run->ring_filled)
		return remark("lost_records", run->lost_calls,
			      scratch("a full buffer lost %s; raise --buffer-kb",
				      counted(run->lost_calls, "call")));
	if (books->bad_counts)
		return remark("bad_count", books->bad_counts,
			      scratch("%s had no likely count there when new; "
				      "check --count-offset and --count-size",
				      counted(books->bad_counts, "object")));
	return (struct remark){};
}

/* A program that was cut short had no chance to put what it held. */
static struct remark doubt_leaks(const struct run *run)
{
	if (run->abandoned)
		return remark("still_running", 0,
			      "descendants of the command were still running; let them end");
	if (WIFSIGNALED(run->status))
		return remark("killed", 0,
			      "a signal ended the command before it could put what it held; "
			      "let it exit by itself");
	return (struct remark){};
}

/* An inlined put looks like a leak, and an inlined get like a put too many. */
static struct remark doubt_findings(const struct verdict *verdict,
				    const struct run *run)
{
	const char *inlined = NULL;

	for_each(blame, verdict->findings) {
		inlined = blame->group->over_put ? run->inlined_get :
						   run->inlined_put;
		if (!inlined || run->counted)
			return (struct remark){};
	}
	return remark("inlined", 0,
		      scratch("%s is also inlined, where no probe sees it; "
			      "give --count-offset, or build with -fno-inline",
			      printable(inlined)));
}

static struct remark doubt_clean(const struct books *books)
{
	if (!books->objects)
		return remark("no_objects", 0,
			      "no --new function returned an object; "
			      "check that the command uses that very file, and that the "
			      "calls are not inlined");
	if (books->doubtful_puts)
		return remark("forgotten", books->doubtful_puts,
			      scratch("%s on unknown objects may be too many, for objects "
				      "released long before; name every constructor with --new",
				      counted(books->doubtful_puts, "put")));
	if (books->unconfirmed)
		return remark("unconfirmed", books->unconfirmed,
			      scratch("%s had untraced references when last seen, in a process "
				      "that could not be read at its end; "
				      "run that program as the command",
				      counted(books->unconfirmed, "object")));
	return (struct remark){};
}

static void list_not_covered(struct verdict *verdict, const struct books *books,
			     const struct run *run)
{
	int64_t strays = books->strays[ROLE_GET] + books->strays[ROLE_PUT];

	if (strays)
		*array_add(verdict->not_covered) =
			remark("unknown_objects", strays,
			       scratch("%s and %s on objects that no --new function returned",
				       counted(books->strays[ROLE_GET], "get"),
				       counted(books->strays[ROLE_PUT],
					       "put")));
	if (books->vanished)
		*array_add(verdict->not_covered) =
			remark("unseen_puts", books->vanished,
			       scratch("%s went with no last put, and the memory was reused; "
				       "a reported leak may be such an object",
				       counted(books->vanished, "object")));
	if (!run->counted)
		*array_add(verdict->not_covered) =
			remark("inlined_calls", 0,
			       "inlined gets and puts; --count-offset shows them");
}

struct verdict verdict_reach(const struct books *books, const struct run *run,
			     const struct names *ignored)
{
	struct verdict verdict = {};
	bool over_put = false;

	for_each(group, books->groups) {
		struct blame blame = blame_group(group);

		if (is_ignored(&blame, ignored)) {
			verdict.suppressed++;
			blame_free(&blame);
			continue;
		}
		over_put |= group->over_put;
		*array_add(verdict.findings) = blame;
	}
	array_sort(verdict.findings, compare_findings);
	list_not_covered(&verdict, books, run);

	verdict.doubt = doubt_all(books, run);
	if (!verdict.doubt.name && !over_put)
		verdict.doubt = doubt_leaks(run);
	if (!verdict.doubt.name)
		verdict.doubt = verdict.findings.count ?
					doubt_findings(&verdict, run) :
					doubt_clean(books);

	if (verdict.doubt.name)
		verdict.status = STATUS_INCONCLUSIVE;
	else if (verdict.findings.count)
		verdict.status = STATUS_FOUND;
	return verdict;
}

void verdict_free(struct verdict *verdict)
{
	for_each(blame, verdict->findings)
		blame_free(blame);
	for_each(gap, verdict->not_covered)
		free(gap->text);
	free(verdict->findings.at);
	free(verdict->not_covered.at);
	free(verdict->doubt.text);
}
