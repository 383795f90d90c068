// SPDX-License-Identifier: GPL-2.0-only
/* The steps that workloads are made of. */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "workload.h"

long expect_result(long result, bool succeeds, const char *call)
{
	if (succeeds && result < 0)
		err(1, "%s", call);
	if (!succeeds && result >= 0)
		errx(1, "%s should have failed", call);
	return result;
}

struct perf_event_attr software(int config)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = config };
}

struct perf_event_attr sampler(int config, __u64 sample_type)
{
	struct perf_event_attr attr = software(config);

	attr.sample_period = 1;
	attr.sample_type = sample_type;
	return attr;
}

struct perf_event_attr of_pmu(const char *name, int config)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type",
		 name);
	return (struct perf_event_attr){ .type = read_number(path),
					 .config = config };
}

int try_open(struct perf_event_attr attr, int pid, int cpu, int group,
	     int flags)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, pid, cpu, group, flags);
}

int open_on_self(struct perf_event_attr attr)
{
	return must(try_open(attr, SELF, ANY, -1, 0));
}

int open_on_cpu(struct perf_event_attr attr)
{
	return must(try_open(attr, ANY, 0, -1, 0));
}

static void *map_shared(int fd, long size, long offset)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
}

struct ring map_ring(int fd, int pages)
{
	struct ring ring = { .size = (1 + pages) * PAGE };

	ring.control = map_shared(fd, ring.size, 0);
	if (ring.control == MAP_FAILED)
		err(1, "cannot map a ring");
	return ring;
}

int try_map_aux(struct ring *ring, int fd, int pages)
{
	ring->control->aux_offset = ring->size;
	ring->control->aux_size = pages * PAGE;
	ring->aux = map_shared(fd, pages * PAGE, ring->size);
	if (ring->aux == MAP_FAILED)
		return -1;
	ring->aux_size = pages * PAGE;
	return 0;
}

void unmap_ring(struct ring ring)
{
	if (ring.aux_size)
		must(munmap(ring.aux, ring.aux_size));
	must(munmap(ring.control, ring.size));
}

long read_number(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		err(1, "cannot read %s", path);
	close(fd);
	return strtol(text, NULL, 10);
}

int try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	int result;

	if (fd < 0)
		err(1, "cannot open %s", path);
	begin_famine();
	result = write(fd, text, strlen(text));
	end_famine();
	close(fd);
	return result;
}

int driver_command(const char *command)
{
	return try_write("/sys/module/recall_driver/parameters/command",
			 command);
}

void fault_pages(int count)
{
	volatile char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map memory");
	for (int i = 0; i < count; i++)
		pages[i * PAGE] = 1;
	must(munmap((void *)pages, count * PAGE));
}

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

void share_descriptors(void)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, idle, NULL));
}

void in_child(void (*body)(void))
{
	pid_t child = must(fork());
	int status;

	if (!child) {
		body();
		_exit(0);
	}
	must(waitpid(child, &status, 0));
	if (status)
		errx(1, "a child failed");
}

pid_t idle_child(void)
{
	pid_t child = must(fork());

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		/* The parent's close must be the last. */
		syscall(SYS_close_range, 3, ~0U, 0);
		kill(getpid(), SIGSTOP);
		idle(NULL);
	}
	must(waitpid(child, NULL, WUNTRACED));
	return child;
}

void end_child(pid_t child)
{
	must(kill(child, SIGKILL));
	must(waitpid(child, NULL, 0));
}
