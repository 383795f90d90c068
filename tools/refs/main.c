// SPDX-License-Identifier: GPL-2.0-only
/*
 * perfaudit-refs: runs the command, under ptrace if counts are read, and
 * follows it until its last descendant has gone.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/file.h"
#include "refs/family.h"
#include "refs/hook.h"
#include "refs/report.h"

#define TRACE_OPTIONS \
	(PTRACE_O_TRACEEXIT | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK)

static struct child command;
static bool ended;
static struct rings rings;
static struct verdict verdict;

/* A reader that waits its turn behind many threads loses records. */
static void get_ahead(pid_t child)
{
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
}

/* Holds each process at its exit, while its memory is still there to be read. */
static void seize(pid_t child)
{
	if (ptrace(PTRACE_SEIZE, child, 0L, (long)TRACE_OPTIONS))
		fail("ptrace: %s; reading counts at exit needs it, so see "
		     "kernel.yama.ptrace_scope or do without the count's offset",
		     strerror(errno));
	get_ahead(child);
}

/* Lets a process go on as it would have done without ptrace. */
static void resume(pid_t pid, int status)
{
	long signal = WSTOPSIG(status);
	int event = status >> 16;

	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, pid, 0L, 0L);
	else
		ptrace(PTRACE_CONT, pid, 0L, event ? 0L : signal);
}

/* Returns false when nobody is left to wait for. */
static bool reap(void)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (status >> 16 == PTRACE_EVENT_EXIT) {
			rings_drain(&rings, family_record, family_hit);
			family_read_counts(pid);
		}
		if (WIFSTOPPED(status)) {
			resume(pid, status);
		} else if (pid == command.pid && !ended) {
			verdict.wait_status = status;
			ended = true;
		}
	}
	return !pid;
}

/* A signal is meant for the command; once that has gone, it ends the wait. */
static void take_signal(int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info) ||
	    info.ssi_signo == SIGCHLD)
		return;
	if (ended)
		verdict.abandoned = true;
	else if (info.ssi_code != SI_KERNEL) /* the terminal told it already */
		kill(command.pid, (int)info.ssi_signo);
}

static void follow_command(void)
{
	struct pollfd *waits =
		scratch_alloc(2 + rings.all.count, sizeof(*waits));
	sigset_t handled, original;

	sigemptyset(&handled);
	sigaddset(&handled, SIGCHLD);
	sigaddset(&handled, SIGINT);
	sigaddset(&handled, SIGQUIT);
	sigaddset(&handled, SIGTERM);
	sigprocmask(SIG_BLOCK, &handled, &original);
	waits[0].fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
	if (waits[0].fd < 0)
		fail("signalfd: %s", strerror(errno));
	waits[0].events = POLLIN;
	waits[1] = (struct pollfd){ rings.calls.map, POLLIN };
	for (size_t i = 0; i < rings.all.count; i++)
		waits[2 + i] = (struct pollfd){ rings.all.at[i].event, POLLIN };
	prctl(PR_SET_CHILD_SUBREAPER, 1L);

	child_start(&command, &original, spec.count_size ? seize : get_ahead);
	while (reap() && !verdict.abandoned) {
		rings_drain(&rings, family_record, family_hit);
		poll(waits, 2 + rings.all.count, -1);
		take_signal(waits[0].fd);
	}
	rings_drain(&rings, family_record, family_hit);

	/* Not earlier: a traced child may need us to get as far as its exec. */
	if (!child_executed(&command))
		exit(STATUS_TROUBLE);
}

int main(int argc, char **argv)
{
	program_name = "perfaudit refs";
	argv[0] = (char *)program_name;
	spec_read(argc, argv);
	probes_find();
	file_try(spec.output);

	hooks_start(&rings);
	command = (struct child){ spec.argv, spec.json && !spec.output };
	follow_command();
	family_close();
	verdict.lost_calls = hook_losses();
	/* A CPU that came online late has no ring for its forks. */
	verdict.ring_filled = rings.filled || sysconf(_SC_NPROCESSORS_ONLN) >
						      (long)rings.all.count;

	verdict_reach(&verdict);
	if (spec.output && !freopen(spec.output, "w", stdout))
		fail_write(spec.output, errno);
	(spec.json ? report_json : report_text)(&verdict);
	return finish_output(verdict.status);
}
