// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints, probes and BPF programs. */
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "workload.h"

static struct perf_event_attr tracepoint(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return (struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
					 .config = read_number(path) };
}

/* Only a dynamic event counts its users. tests/recall/guest.sh made this one. */
static struct perf_event_attr setsid_tracepoint(void)
{
	return tracepoint("recall/setsid");
}

void tracepoint_workload(void)
{
	int fd = open_on_self(setsid_tracepoint());

	must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "common_pid != 0"));
	setsid();
	close(fd);
}

void refused_tracepoint_workload(void)
{
	struct perf_event_attr attr = setsid_tracepoint();

	attr.sample_type = PERF_SAMPLE_RAW;
	attr.exclude_kernel = 1;
	must(setuid(VISITOR));
	must_fail(try_open(attr, SELF, ANY, -1, 0));
}

void kprobe_workload(void)
{
	struct perf_event_attr attr = of_pmu("kprobe", 0);

	attr.kprobe_func = (unsigned long)"";
	must_fail(try_open(attr, SELF, ANY, -1, 0));
	attr.kprobe_func = (unsigned long)"ksys_sync";
	close(open_on_self(attr));
}

/* In a program that is not running. */
static struct perf_event_attr uprobe(void)
{
	struct perf_event_attr attr = of_pmu("uprobe", 0);

	attr.uprobe_path = (unsigned long)"/run/recall-probed";
	return attr;
}

void uprobe_workload(void)
{
	close(open_on_self(uprobe()));
}

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* It returns 0, which drops the sample. */
static int load_program(enum bpf_prog_type type)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr;

	attr.prog_type = type;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = 2;
	attr.license = (unsigned long)"GPL";
	return must(bpf(BPF_PROG_LOAD, &attr));
}

void bpf_sampler_workload(void)
{
	int fd = open_on_self(sampler(PERF_COUNT_SW_PAGE_FAULTS, 0));
	int program = load_program(BPF_PROG_TYPE_PERF_EVENT);

	must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	must_fail(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	fault_pages(1);
	close(program);
	close(fd);
}

void bpf_tracepoint_workload(void)
{
	int fd = open_on_self(tracepoint("signal/signal_generate"));
	int program = load_program(BPF_PROG_TYPE_TRACEPOINT);

	must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	end_child(idle_child());
	close(program);
	close(fd);
}

/* An array of events refuses another kind of file. */
void bpf_map_workload(void)
{
	static union bpf_attr create, update;
	int key = 0, other = must(open("/dev/null", O_RDONLY));

	create.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	create.key_size = sizeof(key);
	create.value_size = sizeof(other);
	create.max_entries = 1;
	update.map_fd = must(bpf(BPF_MAP_CREATE, &create));
	update.key = (unsigned long)&key;
	update.value = (unsigned long)&other;
	must_fail(bpf(BPF_MAP_UPDATE_ELEM, &update));
	close(update.map_fd);
	close(other);
}

void starved_tracepoint_workload(void)
{
	starve_open(tracepoint("signal/signal_generate"), 4);
}

void starved_uprobe_workload(void)
{
	starve_open(uprobe(), 24);
}
