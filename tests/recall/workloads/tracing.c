// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints, probes and BPF programs. */
#include <linux/bpf.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>

#include "workload.h"

static struct perf_event_attr tracepoint(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return (struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
					 .config = read_number(path) };
}

/* Only a dynamic event counts its users. tests/lib/recall.sh made this one. */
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

void module_tracepoint_workload(void)
{
	close(open_on_self(tracepoint("perfaudit_fixture/fixture_tick")));
}

/* The first predicate is good. */
void refused_trace_filter_workload(void)
{
	int fd = open_on_self(setsid_tracepoint());

	must_fail(ioctl(fd, PERF_EVENT_IOC_SET_FILTER,
			"common_pid != 0 && missing == 1"));
	close(fd);
}

void kprobe_workload(void)
{
	struct perf_event_attr attr = of_pmu("kprobe", 0);

	attr.kprobe_func = (unsigned long)"";
	must_fail(try_open(attr, SELF, ANY, -1, 0));
	attr.kprobe_func = (unsigned long)"ksys_sync";
	close(open_on_self(attr));
}

void refused_kprobe_workload(void)
{
	struct perf_event_attr attr = of_pmu("kprobe", 0);

	attr.kprobe_func = (unsigned long)"recall_unprobeable";
	must_fail(try_open(attr, SELF, ANY, -1, 0));
}

/* The event overflows when its task is exiting already. */
void sigtrap_at_exit_workload(void)
{
	struct perf_event_attr attr = of_pmu("kprobe", 0);

	attr.kprobe_func = (unsigned long)"perf_event_exit_task";
	attr.sample_period = 1;
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	open_on_self(attr);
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

void refused_uprobe_workload(void)
{
	struct perf_event_attr attr = uprobe();

	attr.probe_offset = PAGE;
	must_fail(try_open(attr, SELF, ANY, -1, 0));
}

/* A global barrier waits for a grace period, as a reaped task's end does. */
void outlived_uprobe_workload(void)
{
	pid_t child = idle_child();
	int fd = must(try_open(uprobe(), child, ANY, -1, 0));

	end_child(child);
	for (int i = 0; i < 3; i++)
		must(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0));
	close(fd);
}

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* It returns 0, which drops the sample. It uses @map, unless that is -1. */
static int load_program(enum bpf_prog_type type, int map)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_LD | BPF_DW,
		  .src_reg = map < 0 ? 0 : BPF_PSEUDO_MAP_FD,
		  .imm = map },
		{},
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr attr;

	attr.prog_type = type;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = sizeof(code) / sizeof(*code);
	attr.license = (unsigned long)"GPL";
	return must(bpf(BPF_PROG_LOAD, &attr));
}

void bpf_sampler_workload(void)
{
	int fd = open_on_self(sampler(PERF_COUNT_SW_PAGE_FAULTS, 0));
	int program = load_program(BPF_PROG_TYPE_PERF_EVENT, -1);

	must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	must_fail(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	fault_pages(1);
	close(program);
	close(fd);
}

void bpf_tracepoint_workload(void)
{
	int fd = open_on_self(tracepoint("signal/signal_generate"));
	int program = load_program(BPF_PROG_TYPE_TRACEPOINT, -1);

	must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	end_child(idle_child());
	close(program);
	close(fd);
}

static int create_event_array(void)
{
	static union bpf_attr attr;

	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = sizeof(int);
	attr.value_size = sizeof(int);
	attr.max_entries = 1;
	return must(bpf(BPF_MAP_CREATE, &attr));
}

static int try_store(int map, int fd)
{
	static union bpf_attr attr;
	int key = 0;

	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&fd;
	return bpf(BPF_MAP_UPDATE_ELEM, &attr);
}

/* An array of events refuses another kind of file. */
void bpf_map_workload(void)
{
	int other = must(open("/dev/null", O_RDONLY));
	int map = create_event_array();

	must_fail(try_store(map, other));
	close(map);
	close(other);
}

/* The event holds the program, the program the map, and the map the event. */
void bpf_cycle_workload(void)
{
	int fd = open_on_self(sampler(PERF_COUNT_SW_PAGE_FAULTS, 0));
	int map = create_event_array();
	int program = load_program(BPF_PROG_TYPE_PERF_EVENT, map);

	must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, program));
	must(try_store(map, fd));
	close(program);
	close(fd);
	close(map);
}

/* Taking one of two probes off a tracepoint needs a new list. It never fires. */
void starved_unlink_workload(void)
{
	int fd = open_on_self(tracepoint("oom/mark_victim"));
	int program = load_program(BPF_PROG_TYPE_RAW_TRACEPOINT, -1);
	static union bpf_attr attr;

	attr.raw_tracepoint.name = (unsigned long)"mark_victim";
	attr.raw_tracepoint.prog_fd = program;
	starve_close(must(bpf(BPF_RAW_TRACEPOINT_OPEN, &attr)));
	close(program);
	close(fd);
}

/* Its first probe marks every task. */
void starved_syscalls_workload(void)
{
	starve_open(tracepoint("raw_syscalls/sys_exit"), 4);
}

void starved_tracepoint_workload(void)
{
	starve_open(tracepoint("signal/signal_generate"), 4);
}

void starved_uprobe_workload(void)
{
	starve_open(uprobe(), 24);
}
