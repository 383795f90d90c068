// SPDX-License-Identifier: GPL-2.0-only
/* What needs the PMUs of recall_driver.ko. */
#include <string.h>

#include "workload.h"

static struct perf_event_attr trace(int config)
{
	return of_pmu("recall_trace", config);
}

void driver_workload(void)
{
	close(open_on_cpu(trace(RECALL_SCHED_CALLBACK | RECALL_USER_READ)));
}

/* By the driver, and by the core after the driver accepted. */
void refused_driver_workload(void)
{
	struct perf_event_attr attr = of_pmu("recall_exclusive", 0);

	must_fail(try_open(trace(RECALL_REJECT), SELF, ANY, -1, 0));
	attr.exclude_user = 1;
	must_fail(try_open(attr, SELF, ANY, -1, 0));
}

void task_data_workload(void)
{
	int first = open_on_self(trace(RECALL_TASK_DATA));

	close(open_on_self(trace(RECALL_TASK_DATA)));
	close(first);
}

void exclusive_workload(void)
{
	close(open_on_cpu(of_pmu("recall_exclusive", 0)));
	close(open_on_self(of_pmu("recall_exclusive", 0)));
}

/* A hardware event takes a software group into its PMU's context. */
void move_group_workload(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	int leader = open_on_self(attr);
	int sibling = must(try_open(attr, SELF, ANY, leader, 0));

	close(must(try_open(trace(0), SELF, ANY, leader, 0)));
	close(sibling);
	close(leader);
}

static int start_tracing(struct ring *ring, int config, int aux_pages)
{
	struct perf_event_attr attr = trace(config);
	int fd;

	attr.disabled = 1;
	fd = open_on_self(attr);
	*ring = map_ring(fd, 1);
	must(try_map_aux(ring, fd, aux_pages));
	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	return fd;
}

static void end_tracing(struct ring ring, int fd)
{
	must(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	unmap_ring(ring);
	close(fd);
}

static void trace_briefly(int aux_pages)
{
	struct ring ring;
	int fd = start_tracing(&ring, 0, aux_pages);

	end_tracing(ring, fd);
}

void aux_workload(void)
{
	trace_briefly(2);
}

/* More than the allowance of two CPUs, so that pinned_vm pays a share. */
void big_aux_workload(void)
{
	trace_briefly(512);
}

void full_aux_workload(void)
{
	struct ring ring;
	int fd = start_tracing(&ring, RECALL_FILL_AUX, 1);

	must(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	end_tracing(ring, fd);
}

void refused_aux_workload(void)
{
	int fd = open_on_self(trace(RECALL_REJECT_AUX));
	struct ring ring = map_ring(fd, 1);

	must_fail(try_map_aux(&ring, fd, 1));
	end_tracing(ring, fd);
}

/* One sibling goes before its AUX event, and one after. */
static void sample_beside_aux(struct perf_event_attr attr)
{
	struct ring aux, samples;
	int leader = start_tracing(&aux, 0, 1);
	int sibling = must(try_open(attr, SELF, ANY, leader, 0));

	close(must(try_open(attr, SELF, ANY, leader, 0)));
	samples = map_ring(sibling, 1);
	fault_pages(1);
	unmap_ring(samples);
	end_tracing(aux, leader);
	close(sibling);
}

void aux_sample_workload(void)
{
	struct perf_event_attr attr =
		sampler(PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_AUX);

	attr.aux_sample_size = 8;
	sample_beside_aux(attr);
}

void aux_pause_workload(void)
{
	struct perf_event_attr attr = sampler(PERF_COUNT_SW_PAGE_FAULTS, 0);
	const __u32 aux_pause = 2;

	/* Older headers do not name aux_action, which comes next. */
	memcpy((char *)&attr.aux_sample_size + sizeof(__u32), &aux_pause,
	       sizeof(aux_pause));
	sample_beside_aux(attr);
}

static int try_filter(int fd, const char *filter)
{
	return ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter);
}

void filters_workload(void)
{
	int fd = open_on_self(trace(0));

	must(try_filter(fd, "filter 0/16@/run/recall-probed"));
	must(try_filter(fd, "start 0@/run/recall-probed,stop 16"));
	close(fd);
}

/* By the parser, and by the driver. */
void refused_filters_workload(void)
{
	int fd = open_on_self(trace(0));
	char filter[32];

	must_fail(try_filter(fd, "filter 0/16@/run/recall-missing"));
	snprintf(filter, sizeof(filter), "start %d", RECALL_BAD_OFFSET);
	must_fail(try_filter(fd, filter));
	close(fd);
}

void migrate_workload(void)
{
	int fd = open_on_cpu(trace(0));

	must(driver_command("migrate"));
	close(fd);
}

void kernel_counters_workload(void)
{
	int rival = open_on_cpu(of_pmu("recall_exclusive", 0));

	must_fail(driver_command("count-exclusive"));
	close(rival);
	must(driver_command("watch"));
}

void pmu_workload(void)
{
	must(driver_command("register"));
	must(driver_command("count-passing"));
	must(driver_command("unregister"));
}
