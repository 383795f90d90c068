// SPDX-License-Identifier: GPL-2.0-only
/* Which lines of the kernel's log are reports, and which function each names. */
#include <sys/socket.h>
#include <unistd.h>

#include "harness.h"
#include "lib/json.h"
#include "verdict/warnings.h"

static const struct sample {
	const char *name, *findings;
	const char *log; /* a line is the priority, ';' and the text */
} samples[] = {
	/* clang-format off */
	{ "a warning", "WARNING f toy 1,",
	  "4;WARNING: CPU: 1 PID: 9 at a.c:3 f.cold+0x5/0x10 [toy]\n"
	  "4;RIP: 0010:f.cold+0x5/0x10 [toy]" },
	{ "a warning of 7.3", "WARNING f toy 1,",
	  "4;WARNING: a.c:3 at f+0x5/0x10 [toy], CPU#0: sh/9" },
	{ "like warnings are one finding", "WARNING f - 2,WARNING g - 1,",
	  "4;WARNING: at f+0x5/0x10, CPU#0: sh/9\n"
	  "4;WARNING: at g+0x5/0x10, CPU#0: sh/9\n"
	  "4;WARNING: at f+0x9/0x10, CPU#1: sh/8" },
	{ "lockdep", "WARNING f - 1,",
	  "4;==========\n4;WARNING: possible recursive locking detected\n"
	  "4;ffff8880 (&ctx->mutex){+.+.}-{3:3}, at: f+0x5/0x10" },
	{ "a page fault on x86", "BUG f - 1,",
	  "1;BUG: kernel NULL pointer dereference, address: 0000000000000008\n"
	  "4;Oops: Oops: 0000 [#1] PREEMPT SMP\n4;RIP: 0010:f+0x5/0x10" },
	{ "a trap on 5.10, after BUG()", "BUG f - 1,oops g - 1,",
	  "2;kernel BUG at a.c:3!\n4;invalid opcode: 0000 [#1] SMP\n"
	  "4;RIP: 0010:f+0x5/0x10\n"
	  "4;divide error: 0000 [#2] SMP\n4;RIP: 0010:g+0x5/0x10" },
	{ "an oops on arm64", "oops f toy 1,",
	  "1;Unable to handle kernel paging request at virtual address 0000dead\n"
	  "0;Internal error: Oops: 0000000096000004 [#1] SMP\n"
	  "4;pc : f+0x4/0x10 [toy]\n4;lr : g+0x4/0x10" },
	{ "an oops on s390", "oops f toy 1,",
	  "4;illegal operation: 0001 ilc:1 [#1] SMP\n"
	  "4;Krnl PSW : 0704c00180000000 000003ff80002 (f+0x4/0x10 [toy])" },
	{ "KASAN", "KASAN f - 1,", "3;BUG: KASAN: slab-use-after-free in f+0x5/0x10" },
	{ "KFENCE", "KFENCE f - 1,", "3;BUG: KFENCE: invalid free in f+0x5/0x10" },
	{ "UBSAN", "UBSAN f - 1,",
	  "3;UBSAN: shift-out-of-bounds in a.c:3:9\n4; dump_stack_lvl+0x5/0x10\n"
	  "4; ? g+0x5/0x10\n4; __ubsan_handle_shift_out_of_bounds+0x5/0x10\n"
	  "4; f+0x5/0x10" },
	{ "a bad MSR", "MSR f - 1,",
	  "4;unchecked MSR access error: RDMSR from 0x38f at rIP: 0xffff "
	  "(native_read_msr+0x4/0x20)\n4;Call Trace:\n4; f+0x5/0x10" },
	{ "a hard lockup", "lockup f - 1,",
	  "0;watchdog: CPU1: Watchdog detected hard LOCKUP on cpu 1\n"
	  "4;RIP: 0010:f+0x5/0x10" },
	{ "an unclaimed NMI has no stack", "NMI - - 1,",
	  "0;Uhhuh. NMI received for unknown reason 2d on CPU 0.\n4; f+0x5/0x10" },
	{ "a hung task and its blocker", "hung task f - 1,",
	  "3;INFO: task sh:9 blocked for more than 120 seconds.\n"
	  "6; __schedule+0x5/0x10\n6; f+0x5/0x10\n"
	  "3;INFO: task sh:9 is blocked on a mutex likely owned by task sh:8." },
	{ "an RCU stall", "RCU stall - - 1,",
	  "3;rcu: INFO: rcu_preempt self-detected stall on CPU" },

	{ "a line from user space", "", "8;BUG: KASAN: double-free in f+0x5/0x10" },
	{ "a task with an alarming name", "", "6;BUG: x[9]: segfault at 0 ip 0" },
	{ "advice", "", "4;WARNING: nvram corruption detected" },
	{ "5.10's unwinder in a probe's trampoline", "",
	  "4;WARNING: stack going in the wrong direction? at kretprobe_trampoline+0x25/0x50" },
	{ "a slow sampling interrupt", "",
	  "6;perf: interrupt took too long (2600 > 2500), lowering the rate\n"
	  "6;INFO: NMI handler (perf_event_nmi_handler) took too long to run" },
	/* clang-format on */
};

/* Like /dev/kmsg, a packet socket gives one record for each read. */
static void judge_log(const char *log, struct verdict *verdict)
{
	const struct snapshot *snap = sketch_snapshot("");
	struct warnings start = { .count = UNBOUNDED, .taint = -1 };
	char *rest = scratch("%s", log);
	int ends[2];

	assert_false(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0,
				ends));
	while (rest) {
		const char *line = strsep(&rest, "\n");

		assert_true(write(ends[1], line, strlen(line)) > 0);
	}
	start.log = ends[0];
	judge_saved(verdict, &snap, 1, NULL);
	warnings_judge(&start, verdict);
	warnings_end(&start);
	close(ends[1]);
}

static void judges_the_sample(void **state)
{
	const struct sample *sample = *state;
	struct verdict verdict;
	const char *found = "";

	judge_log(sample->log, &verdict);
	for (size_t i = 0; i < count_faults(&verdict); i++) {
		struct json_object *finding =
			json_object_array_get_idx(reported(&verdict,
							   "findings"),
						  i);

		found = scratch("%s%s %s %s %" PRId64 ",", found,
				json_text(finding, "cause"),
				json_text(finding, "name") ?: "-",
				json_text(finding, "module") ?: "-",
				json_number(finding, "count"));
	}
	assert_string_equal(found, sample->findings);
	assert_int_equal(verdict_status(&verdict),
			 *found ? STATUS_FOUND : STATUS_CLEAN);
	assert_int_equal(count_not_covered(&verdict, false), 0);
	if (!*found && !strncmp(sample->log, "4;WARNING: ", 11))
		assert_contains(json_line(reported(&verdict, "notes")),
				sample->log + 2);
	else
		assert_int_equal(json_object_array_length(reported(&verdict,
								   "notes")),
				 0);
	verdict_free(&verdict);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_SIZE(samples)];

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		tests[i] = (struct CMUnitTest){
			.name = samples[i].name,
			.test_func = judges_the_sample,
			.initial_state = (void *)&samples[i],
		};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
