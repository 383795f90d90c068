// SPDX-License-Identifier: GPL-2.0-only
/* Ring buffers, and the samples that go into them. */
#include "workload.h"

static void map_briefly(int pages)
{
	int fd = open_on_self(software(PERF_COUNT_SW_CPU_CLOCK));

	unmap_ring(map_ring(fd, pages));
	close(fd);
}

/* The ring is charged to the real user. */
void ring_workload(void)
{
	must(setresuid(VISITOR, 0, 0));
	map_briefly(2);
}

/* More than the allowance of two CPUs, so that pinned_vm pays a share. */
void big_ring_workload(void)
{
	map_briefly(512);
}

void redirect_workload(void)
{
	int owner = open_on_self(software(PERF_COUNT_SW_CPU_CLOCK));
	int guest = open_on_self(software(PERF_COUNT_SW_CPU_CLOCK));
	struct ring ring = map_ring(owner, 1);

	share_descriptors();
	must(ioctl(guest, PERF_EVENT_IOC_SET_OUTPUT, owner));
	unmap_ring(ring);
	close(guest);
	close(owner);
}

/* A minor fault is counted when its page is there, so it has an address. */
void samples_workload(void)
{
	struct perf_event_attr attr =
		sampler(PERF_COUNT_SW_PAGE_FAULTS_MIN,
			PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_PHYS_ADDR);
	struct ring ring;
	int fd;

	attr.wakeup_events = 1;
	fd = open_on_self(attr);
	ring = map_ring(fd, 2);
	fault_pages(2);
	unmap_ring(ring);
	close(fd);
}

/* The ring fills up, and then the event reaches its limit. */
void overflow_workload(void)
{
	struct perf_event_attr attr =
		sampler(PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_STACK_USER);
	struct ring ring;
	int fd;

	attr.disabled = 1;
	attr.sample_stack_user = 2048;
	fd = open_on_self(attr);
	ring = map_ring(fd, 1);
	must(ioctl(fd, PERF_EVENT_IOC_REFRESH, 3));
	fault_pages(4);
	unmap_ring(ring);
	close(fd);
}
