// SPDX-License-Identifier: GPL-2.0-only
/* What a trace lists is explained by its own owner, or found, or listed. */
#include "harness.h"
#include "lib/json.h"
#include "verdict/verdict.h"

#define MEMORY "taken=kmalloc bytes=8 stack=1 "
#define FILE_REF "taken=file object=1 stack=1 "
#define EVENT "event id=7 origin=open state=active refcount=1 "
#define COUNTER "event id=7 origin=kernel state=off refcount=1 creator_pid=5 "
#define BUFFER                                                \
	"buffer id=4 refcount=1 mmap_count=1 aux_refcount=0 " \
	"aux_pages=0;" EVENT "buffer=4 mmap_count=1;"         \
	"holder event=7 via=mapping area=data pid=5;"
/* A count that rises by 1 in each run, from 10; and a new object in each. */
#define LASTING \
	"taken=user stack=1 object=1 refs=99 refs_before=10 refs_then=@ watched=50 "
#define PER_RUN "taken=cred stack=1 object=# refs=1 refs_then=1 watched=50 "
/* The next run meets that object again, and leaves its count as it is. */
#define AND_NEXT_RUN                                               \
	"; leftover round=+ call=9# count=0 hook=release " PER_RUN \
	"change=0 refs_before=1"
#define CREATING "hook='kernel counter' event=1#"
#define DEAD "reaped refs=1 refs_then=1 object=# tid=# "

/*
 * @runs has a character for each run, from the warm-up on: 'x' where @leftover
 * is left, with that run's number for each '#', 1 more for '+', 10 more for '@' and
 * 99 less it for '~'; and 'o' where it is left without its change. @outcome has the
 * findings' causes, the names under which the rest is listed, and "more" if it goes on.
 */
static const struct sample {
	const char *name, *outcome, *runs, *leftover, *rest;
} samples[] = {
	/* clang-format off */
	{ "each run leaks", "kmalloc", "xxxx", MEMORY },
	{ "each after the warm-up", "kmalloc", ".xxx", MEMORY },
	{ "built-in code of any name leaks a slab object", "slab", "xxxx", "taken=slab stack=1" },
	{ "two runs are too few to stop", "kmalloc more", "xx", MEMORY },
	{ "two of three, so far", "rare_leftovers more", "xx.x", MEMORY },
	{ "two of three", "kmalloc", "xx.xx.x", MEMORY },
	{ "one of four", "kmalloc", "x...x...x...x...x", MEMORY },
	{ "the first half of many", "kmalloc", "xxxxxxxxx............", MEMORY },
	{ "a pool that has filled", "rare_leftovers",
	  "xxxxx.......................................................", MEMORY },
	{ "the warm-up alone, so far", "rare_leftovers more", "x...", MEMORY },
	{ "a first use", "first_use", "x............", MEMORY },
	{ "once", "rare_leftovers", "..x..........", MEMORY },
	{ "the newest table", "replaced", "............x", MEMORY },
	{ "on ever new CPUs, so far", "rare_leftovers more", "xxxxxxxx", MEMORY "cpu=#" },
	{ "once on each CPU", "first_use", "xxxxxx............", MEMORY "cpu=#" },
	{ "once for each CPU", "first_use", "xxxxxx............", MEMORY "cpu=0 event_cpu=#" },

	{ "its event lives", "", "xxxx", MEMORY "event=7", EVENT "; holder event=7 via=fd" },
	{ "its event is in a socket", "hidden_holders", "xxxx", MEMORY "event=7 cpu=0 is_file",
	  EVENT },
	{ "its event's file was freed", "kmalloc hidden_holders", "xxxx", MEMORY "event=7 cpu=0",
	  EVENT },
	{ "another event lives", "kmalloc", "xxxx", MEMORY "event=8",
	  EVENT "; holder event=7 via=fd" },
	{ "its process lives", "kmalloc", "xxxx", MEMORY "event=8 target_pid=5",
	  "task pid=5 start_ns=2 mm=1" },
	{ "its event has leaked", "closed", "xxxx", MEMORY "event=7", EVENT "state=dead" },
	{ "another event has leaked", "closed kmalloc", "xxxx", MEMORY "event=8 target_pid=5",
	  EVENT "state=dead target_pid=5" },
	{ "its buffer lives", "", "xxxx", MEMORY "area=data buffer=4", BUFFER },
	{ "its buffer has no reference, and stays", "kmalloc", "xxxx", MEMORY "area=data buffer=4",
	  "buffer id=4 refcount=0 mmap_count=0 aux_refcount=0 aux_pages=0" },
	{ "its AUX area is gone", "kmalloc", "xxxx", MEMORY "area=aux buffer=4", BUFFER },
	{ "only its buffer's event lives", "kmalloc", "xxxx", MEMORY "area=data buffer=3 event=7",
	  BUFFER },
	{ "the forked task lives", "", "xxxx", MEMORY "hook=fork target_pid=6", "task pid=6" },
	{ "the forked task is gone", "kmalloc", "xxxx", MEMORY "hook=fork target_pid=6" },
	{ "its counter's maker lives", "", "xxxx", MEMORY "event=7", COUNTER "; task pid=5 mm=1" },
	{ "its counter's file is open", "", "xxxx", MEMORY "event=7", COUNTER "file_open" },
	{ "it is taken for an older counter", "kmalloc", "xxxx", MEMORY "event=7", COUNTER },
	{ "each run forgets a counter", "kernel_counter", "xxxx",
	  MEMORY CREATING "; leftover round=# call=# count=1 taken=slab " CREATING,
	  COUNTER "id=10;" COUNTER "id=11;" COUNTER "id=12;" COUNTER "id=13" },
	{ "a counter's creation leaks", "kmalloc", "xxxx", MEMORY CREATING },

	{ "a count rises", "file", "xxxx", FILE_REF "refs=13 refs_then=1#" },
	{ "its puts were not seen", "", "xxxx", FILE_REF "refs=7 refs_then=7" },
	{ "others made it rise", "", "xxxx", FILE_REF "refs=17 refs_then=7 foreign_refs=10" },
	{ "others made it fall", "file", "xxxx", FILE_REF "refs=7 refs_then=9 foreign_refs=-5" },
	{ "it fell unseen", "foreign_references", "xxxx", FILE_REF "refs=7 refs_then=9" },
	{ "one get among other holders", "rare_leftovers more", "..x.",
	  FILE_REF "refs=7 refs_then=7" },
	{ "only that get keeps the event", "file hidden_holders", "xxxx",
	  FILE_REF "event=7 object=# refs=1 refs_then=1", EVENT },
	{ "it rises while nothing else runs", "user", "xxxx", LASTING "change=1 alone" },
	{ "it rises while others run, so far", "foreign_references more", "xxxx",
	  LASTING "change=1" },
	{ "it always rises in the call", "user", "xxxxxxxxxxxxxxxxx", LASTING "change=1" },
	{ "it rises outside of calls", "", "oooo", LASTING },
	{ "a daemon's get falls into a call", "shared_count", "ooxo", LASTING "change=1" },
	{ "two do", "shared_count more", "ooxox", LASTING "change=1" },
	{ "it does not again", "shared_count", "ooxoxoooo", LASTING "change=1" },
	{ "it does so every other time", "foreign_references", "oxoxoxoxoxoxoxoxoxoxoxoxoxoxox",
	  LASTING "change=1" },
	{ "calls take nearly all the time", "foreign_references", "xxxxxxxxxxxxxxxxxxxxxxxxx",
	  LASTING "change=1 watched=900" },
	{ "the call's get is put outside", "", "xxxx", LASTING "change=1 alone refs_then=10" },
	{ "all is put in the end", "foreign_references more", "xxxx",
	  LASTING "change=1 alone refs=10" },
	{ "a live event holds it", "", "xxxx", LASTING "change=1 alone event=7",
	  EVENT "; holder event=7 via=fd" },
	{ "it falls", "user", "xxxx", LASTING "change=-1 alone refs=96 refs_then=~" },
	{ "each run's object stays", "cred", "xxxx", PER_RUN "change=1 alone" },
	{ "one run's in four stays", "cred", "x...x...x...x", PER_RUN "change=1 alone" },
	{ "each run's event ends in the next", "cred", "xxxx.",
	  PER_RUN "change=1 alone" AND_NEXT_RUN },
	{ "two such runs are too few to stop", "rare_leftovers more", "xxx.",
	  PER_RUN "change=1 alone" AND_NEXT_RUN },
	{ "it ends in the next, and nothing was kept", "", "xxxx.",
	  PER_RUN "change=0" AND_NEXT_RUN },
	{ "its process lives on, and the put was unseen", "", "xxxx",
	  PER_RUN "change=1 alone refs_before=1 pid=5", "task pid=5 mm=1" },
	{ "a daemon pins each", "", "oooo", PER_RUN },
	{ "some of its gets fall into calls", "shared_count", "oooxooooxoooxoo",
	  PER_RUN "change=1" },
	{ "a first use of a count", "first_use", "x............", PER_RUN "change=1 alone" },
	{ "a driver's timer, so far", "rare_leftovers more", "xxxx", MEMORY "deferred module=toy" },
	{ "a driver's timer", "kmalloc", "xxxxxxxxxxxxx", MEMORY "deferred module=toy" },
	{ "it may work for a daemon", "foreign_references", "xxxxxxxxxxxxx",
	  MEMORY "deferred module=toy", EVENT "module=toy age_ms=0; holder event=7 via=fd" },
	{ "a sample of the core's", "kmalloc", "xxxx", MEMORY "deferred" },

	/* As version 0.1 recorded them. */
	{ "a reaped task stays", "task", "xxxx", "taken=task " DEAD },
	{ "its event pins it", "", "xxxx", "taken=task event=7 " DEAD "tid=9",
	  EVENT "target_tid=9; holder event=7 via=fd" },
	{ "io_uring may pin it", "foreign_references more", "xxxx", "taken=task unsure " DEAD },
	{ "a live task's count rises", "task", "xxxx", "taken=task object=1 refs=13 refs_then=1#" },
	{ "it rose and fell", "foreign_references more", "xxxx",
	  "taken=task object=1 refs=10 refs_then=1#" },
	{ "BPF raised the callchain count", "", "xxxx",
	  "taken=callchain_buffers object=1 refs=3 foreign_refs=3 refs_then=# foreign_then=#" },
	/* clang-format on */
};

static const char *stands_for(char letter, int run)
{
	if (!strchr("#+@~", letter))
		return scratch("%c", letter);
	return number_text(letter == '#' ? run :
			   letter == '+' ? 1 + run :
			   letter == '@' ? 10 + run :
					   99 - run);
}

static const char *sketch_of(const struct sample *sample)
{
	const char *sketch =
		scratch("trace rounds=%zu; stack id=1 space=kernel frames=spe_setup+0x1;%s;",
			strlen(sample->runs), sample->rest ?: "");

	for (int run = 0; sample->runs[run]; run++) {
		if (sample->runs[run] == '.')
			continue;
		sketch =
			scratch("%s;leftover round=%d call=%d count=1 hook=open ",
				sketch, run, run);
		for (const char *at = sample->leftover; *at; at++)
			sketch = scratch("%s%s", sketch, stands_for(*at, run));
		if (sample->runs[run] == 'o')
			sketch = scratch("%s change=0", sketch);
	}
	return sketch;
}

static const char *names_in(struct json_object *list, const char *key,
			    const char *names)
{
	for (size_t i = 0; i < json_object_array_length(list); i++)
		names = join(names, " ",
			     json_text(json_object_array_get_idx(list, i),
				       key));
	return names;
}

static void judges_the_sample(void **state)
{
	const struct sample *sample = *state;
	const char *sketch = sketch_of(sample), *outcome;
	const struct snapshot *passes[] = {
		sketch_snapshot(scratch("%s;header time_ns=5", sketch)),
		sketch_snapshot(sketch),
	};
	struct verdict verdict;

	judge_saved(&verdict, passes, ARRAY_SIZE(passes), NULL);
	outcome = names_in(reported(&verdict, "findings"), "cause", NULL);
	outcome = names_in(reported(&verdict, "not_covered"), "name", outcome);
	outcome = names_in(reported(&verdict, "notes"), "name", outcome);
	outcome = join(outcome, " ",
		       verdict.audit.first.wants_more_runs ? "more" : NULL);
	assert_string_equal(outcome ?: "", sample->outcome);
	if (strstr(sample->outcome, "rare"))
		assert_contains(json_line(reported(&verdict, "not_covered")),
				"spe_setup+0x1");
	verdict_free(&verdict);
}

/* Each run puts once too often. In the run @noisy, 9 more puts fall into the call. */
static int64_t puts_reported(int runs, int noisy, const char *noisy_is,
			     const char *others_are)
{
	const char *sketch =
		scratch("trace rounds=%d; stack id=1 space=kernel frames=f+0x1",
			runs);
	const struct snapshot *passes[2];
	struct json_object *finding;
	struct verdict verdict;
	int64_t count;

	for (int run = 0; run < runs; run++)
		sketch =
			scratch("%s; leftover round=%d call=%d count=1 hook=release " LASTING
				"refs=50 refs_before=100 refs_then=%d %s",
				sketch, run, run, 99 - run - 9 * (run >= noisy),
				run == noisy ? noisy_is : others_are);
	passes[0] = sketch_snapshot(scratch("%s; header time_ns=5", sketch));
	passes[1] = sketch_snapshot(sketch);
	judge_saved(&verdict, passes, ARRAY_SIZE(passes), NULL);
	assert_int_equal(count_faults(&verdict), 1);
	finding = json_object_array_get_idx(reported(&verdict, "findings"), 0);
	count = json_number(json_object_object_get(finding, "per_run"),
			    "count");
	verdict_free(&verdict);
	return count;
}

static void what_others_put_is_not_in_the_figure(void **state)
{
	assert_int_equal(puts_reported(5, 2, "change=-10", "change=-1 alone"),
			 -1);
	assert_int_equal(puts_reported(18, 2, "change=-10", "change=-1"), -1);
	/* The warm-up stands in for no other run. */
	assert_int_equal(puts_reported(18, 0, "change=-10 alone", "change=-1"),
			 -1);
}

/*
 * In each of 40 runs one call moves a count by @moved, and another moves it back,
 * short of what @rests has for that run. Others move it the same way by 17.
 */
static size_t faults_with_rests(int moved, const char *rests)
{
	const char *sketch =
		"trace rounds=40; stack id=1 space=kernel frames=f+0x1;"
		"stack id=2 space=kernel frames=g+0x1";
	int sign = moved < 0 ? -1 : 1, count = 5000;
	const struct snapshot *passes[2];
	struct verdict verdict;
	size_t faults;

	for (int run = 0; run < 40; run++) {
		int rest = sign * (rests[run % strlen(rests)] - '0');
		const char *both =
			scratch("leftover round=%d count=1 taken=user object=1 watched=2 refs=%d",
				run, 5000 + sign * 2000);

		count += sign * 17 + rest;
		sketch =
			scratch("%s; %s call=1%d stack=1 hook=mmap change=%d alone refs_then=%d;"
				"%s call=2%d stack=2 hook=free change=%d",
				sketch, both, run, moved, count, both, run,
				rest - moved);
	}
	passes[0] = sketch_snapshot(scratch("%s; header time_ns=5", sketch));
	passes[1] = sketch_snapshot(sketch);
	judge_saved(&verdict, passes, ARRAY_SIZE(passes), NULL);
	faults = count_faults(&verdict);
	verdict_free(&verdict);
	return faults;
}

static void what_is_left_of_gets_and_puts_counts_if_it_is_steady(void **state)
{
	assert_int_equal(faults_with_rests(26, "40553124"), 0);
	assert_int_equal(faults_with_rests(-26, "40553124"), 0);
	assert_int_equal(faults_with_rests(26, "1"), 1);
	assert_int_equal(faults_with_rests(26, "111111111111111111112"), 1);
	assert_int_equal(faults_with_rests(-26, "1"), 1);
	/* Little of it is undone, so it need not be steady. */
	assert_int_equal(faults_with_rests(9, "8786"), 1);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(samples) + 2] = {
		[ARRAY_SIZE(samples)] =
			cmocka_unit_test(what_others_put_is_not_in_the_figure),
		cmocka_unit_test(what_is_left_of_gets_and_puts_counts_if_it_is_steady),
	};

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		tests[i] = (struct CMUnitTest){
			.name = samples[i].name,
			.test_func = judges_the_sample,
			.initial_state = (void *)&samples[i],
		};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
