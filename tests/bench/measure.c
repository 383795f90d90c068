// SPDX-License-Identifier: GPL-2.0-only
/*
 * The benchmark's instrument. It runs in a guest with one CPU, where a
 * nanosecond is one instruction, and prints bare numbers.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPERATIONS 501
#define RUNS 5
#define WAKEUP_PERIOD 20000
#define SECOND 1000000000L
#define PAGE 4096L

#define must(call) must_succeed((long)(call), #call)

static const char usage[] =
	"usage: measure open|thread|sample|switch|allocate  median and mean of one\n"
	"       measure cost COMMAND...     all that the CPU does while it runs\n"
	"       measure latency COMMAND...  the latest wake-up while it runs\n"
	"       measure hold N              says 'ready' and keeps N events";

static long must_succeed(long result, const char *what)
{
	if (result == -1)
		err(1, "%s", what);
	return result;
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static int open_event(struct perf_event_attr attr, pid_t pid)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof(attr);
	return (int)must(syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0));
}

static const struct perf_event_attr counting = {
	.config = PERF_COUNT_SW_TASK_CLOCK,
};

static const struct perf_event_attr disabled = {
	.config = PERF_COUNT_SW_TASK_CLOCK,
	.disabled = 1,
};

static void open_and_close(void)
{
	close(open_event(counting, 0));
}

/* Without another event, each open would also make a context. */
static void keep_one_event(void)
{
	open_event(disabled, 0);
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void create_and_join(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, do_nothing, NULL) ||
	    pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

static void open_two_inheriting(void)
{
	struct perf_event_attr attr = counting;

	attr.inherit = 1;
	open_event(attr, 0);
	open_event(attr, 0);
}

static char *page;
static const struct perf_event_mmap_page *ring;

static void take_sample(void)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

	must(madvise(page, PAGE, MADV_DONTNEED));
	__atomic_store_n(page, 1, __ATOMIC_SEQ_CST);
	if (head == __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		errx(1, "a page fault left no sample");
}

static void sample_page_faults(void)
{
	const struct perf_event_attr attr = {
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	};

	/* A ring that is mapped read-only overwrites itself. */
	ring = mmap(NULL, 9 * PAGE, PROT_READ, MAP_SHARED, open_event(attr, 0),
		    0);
	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (ring == MAP_FAILED || page == MAP_FAILED)
		err(1, "mmap");
}

static void prepare_nothing(void)
{
}

/* The kernel takes one slab object for the name, and finds it empty. */
static void allocate_and_free(void)
{
	if (!access("", F_OK))
		errx(1, "an empty name was found");
}

static int there[2], back[2];

static void switch_twice(void)
{
	char byte = 0;

	must(write(there[1], &byte, 1));
	must(read(back[0], &byte, 1));
}

static void start_partner(void)
{
	char byte;

	must(pipe(there));
	must(pipe(back));
	/* The fair scheduler's own work varies from run to run. */
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	if (must(fork())) {
		open_event(counting, 0);
		return;
	}
	open_event(counting, 0);
	close(there[1]);
	while (read(there[0], &byte, 1) == 1)
		must(write(back[1], &byte, 1));
	_exit(0);
}

static int compare_longs(const void *left, const void *right)
{
	const long *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static long median(long *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_longs);
	return values[count / 2];
}

/* The mean also has the timer ticks, and work that was put off. */
static int time_operation(void (*prepare)(void), void (*operation)(void))
{
	long costs[OPERATIONS], medians[RUNS], total = 0;

	prepare();
	for (int run = 0; run < RUNS; run++) {
		for (int i = 0; i < OPERATIONS; i++) {
			long start = now();

			operation();
			costs[i] = now() - start;
			total += costs[i];
		}
		medians[run] = median(costs, OPERATIONS);
	}
	printf("%ld %ld\n", median(medians, RUNS), total / RUNS / OPERATIONS);
	return 0;
}

static pid_t start_command(char **command)
{
	pid_t pid = (pid_t)must(fork());

	if (pid)
		return pid;
	must(dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO));
	execvp(*command, command);
	err(1, "%s", *command);
}

static int has_ended(pid_t pid, int flags)
{
	int status;

	if (!must(waitpid(pid, &status, flags)))
		return 0;
	if (status)
		errx(1, "the command failed with wait status %#x", status);
	return 1;
}

/* Unlike a process's CPU time, this includes workers and interrupts. */
static long busy_time(void)
{
	FILE *timers = fopen("/proc/timer_list", "re");
	char line[256];
	long idle = 0;

	if (!timers)
		err(1, "/proc/timer_list");
	while (fgets(line, sizeof(line), timers))
		if (strstr(line, "_sleeptime"))
			idle += strtol(strchr(line, ':') + 1, NULL, 10);
	fclose(timers);
	return now() - idle;
}

static int print_cost(char **command)
{
	long start = busy_time();

	has_ended(start_command(command), 0);
	printf("%ld\n", busy_time() - start);
	return 0;
}

/* Only interrupts or preemption being off can delay a real-time task. */
static int print_latency(char **command)
{
	long worst = 0;
	pid_t pid;

	must(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
				&(struct sched_param){ 99 }));
	pid = start_command(command);
	do {
		long due = now() + WAKEUP_PERIOD, late;

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due / SECOND,
						    due % SECOND },
				NULL);
		late = now() - due;
		if (late > worst)
			worst = late;
	} while (!has_ended(pid, WNOHANG));
	printf("%ld\n", worst);
	return 0;
}

/* They watch a stopped task: the kernel visits each whenever its task runs. */
static int hold_events(long count)
{
	const struct rlimit files = { count + 64, count + 64 };
	pid_t target = (pid_t)must(fork());
	char byte;

	if (!target)
		_exit(raise(SIGSTOP));
	must(waitpid(target, NULL, WUNTRACED));
	must(setrlimit(RLIMIT_NOFILE, &files));
	while (count--)
		open_event(disabled, target);
	puts("ready");
	fflush(stdout);
	must(read(STDIN_FILENO, &byte, 1));
	closefrom(STDERR_FILENO + 1);
	must(kill(target, SIGKILL));
	must(waitpid(target, NULL, 0));
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "open"))
		return time_operation(keep_one_event, open_and_close);
	if (!strcmp(mode, "thread"))
		return time_operation(open_two_inheriting, create_and_join);
	if (!strcmp(mode, "sample"))
		return time_operation(sample_page_faults, take_sample);
	if (!strcmp(mode, "switch"))
		return time_operation(start_partner, switch_twice);
	if (!strcmp(mode, "allocate"))
		return time_operation(prepare_nothing, allocate_and_free);
	if (argc > 2 && !strcmp(mode, "cost"))
		return print_cost(argv + 2);
	if (argc > 2 && !strcmp(mode, "latency"))
		return print_latency(argv + 2);
	if (argc > 2 && !strcmp(mode, "hold"))
		return hold_events(strtol(argv[2], NULL, 10));
	errx(2, "%s", usage);
}
