// SPDX-License-Identifier: GPL-2.0-only
/* Opens the rings and attaches the uprobes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "refs/tracer.h"

#define UPROBE_PMU "/sys/bus/event_source/devices/uprobe"
/* Bit 0 of config, as UPROBE_PMU/format/retprobe says on every kernel. */
#define UPROBE_ON_RETURN 1
/* An audit knows these events by the name of the task that opened them. */
#define CREATOR_COMM "perfaudit-refs"

#define MAX_DEFAULT_RING (16 << 20)
#define MIN_DEFAULT_RING (1 << 20)
#define DEFAULT_ALL_RINGS (64 << 20)

/*
 * Events are per CPU and see every process. A uprobe event cannot be
 * inherited: the kernel would look for its path in the memory of the task
 * that forks, and fail the fork.
 */
static int open_event(struct perf_event_attr *attr, int cpu)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, -1, cpu, -1,
		       PERF_FLAG_FD_CLOEXEC);
}

static unsigned int uprobe_type(void)
{
	FILE *file = fopen(UPROBE_PMU "/type", "re");
	char text[16];

	if (!file || !fgets(text, sizeof(text), file))
		fail("cannot read " UPROBE_PMU
		     "/type; tracing needs /sys, and a kernel with "
		     "CONFIG_UPROBE_EVENTS");
	fclose(file);
	return strtoul(text, NULL, 10);
}

/* Returns false if the CPU is offline. */
static bool open_ring(struct tracer *tracer, int cpu, size_t bytes)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_period = 1,
		.sample_type = RING_SAMPLE_ID | PERF_SAMPLE_RAW,
		.sample_id_all = 1,
		.mmap = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = bytes / 16,
	};
	struct epoll_event readable = { .events = EPOLLIN };
	int event = open_event(&attr, cpu);
	void *page;

	if (event < 0 && errno == ENODEV)
		return false;
	if (event < 0)
		fail("cannot open a perf event on CPU %d: %s; tracing needs root",
		     cpu, strerror(errno));
	page = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE,
		    MAP_SHARED, event, 0);
	if (page == MAP_FAILED)
		fail("cannot map %zu KiB for CPU %d: %s; try a smaller --buffer-kb",
		     bytes >> 10, cpu, strerror(errno));
	if (epoll_ctl(tracer->ready, EPOLL_CTL_ADD, event, &readable))
		fail("epoll_ctl: %s", strerror(errno));

	hook_set_ring(&tracer->maps, cpu, event);
	tracer->rings.ring[tracer->rings.count++].page = page;
	return true;
}

/* A hook runs on every CPU, whichever one its event was opened on. */
static void attach(const struct probe *probe, int hook, unsigned int type,
		   int cpu)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = probe->role == ROLE_NEW ? UPROBE_ON_RETURN : 0,
		.uprobe_path = (uintptr_t)probe->path,
		.probe_offset = probe->offset,
	};
	int event = open_event(&attr, cpu);

	if (event < 0 || ioctl(event, PERF_EVENT_IOC_SET_BPF, hook))
		fail("cannot put a uprobe on %s in %s: %s; "
		     "it takes root, a file system that supports uprobes and a "
		     "first instruction that the kernel can step",
		     printable(probe->symbol), printable(probe->path),
		     strerror(errno));
	close(hook);
}

static size_t default_ring_bytes(size_t cpus)
{
	size_t bytes = MAX_DEFAULT_RING;

	while (bytes > MIN_DEFAULT_RING && bytes * cpus > DEFAULT_ALL_RINGS)
		bytes /= 2;
	return bytes;
}

void tracer_start(struct tracer *tracer, const struct probes *probes,
		  struct count_field counter, size_t ring_bytes)
{
	const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	int cpus = sysconf(_SC_NPROCESSORS_CONF), online = 0;
	unsigned int type = uprobe_type();
	struct rlimit memlock;

	prctl(PR_SET_NAME, CREATOR_COMM);
	/* Linux 5.10 charges BPF to this limit, on top of the rings. */
	getrlimit(RLIMIT_MEMLOCK, &memlock);
	setrlimit(RLIMIT_MEMLOCK, &unlimited);

	tracer->ready = epoll_create1(EPOLL_CLOEXEC);
	tracer->maps = hook_maps_create(cpus);
	tracer->rings.ring = xcalloc(cpus, sizeof(struct ring));
	if (!ring_bytes)
		ring_bytes = default_ring_bytes(cpus);
	for (int cpu = 0; cpu < cpus; cpu++)
		if (open_ring(tracer, cpu, ring_bytes))
			online = cpu;

	for (size_t i = 0; i < probes->count; i++) {
		const struct probe *probe = &probes->probe[i];

		attach(probe, hook_load(&tracer->maps, i, probe->role, counter),
		       type, online);
	}
	setrlimit(RLIMIT_MEMLOCK, &memlock);
}
