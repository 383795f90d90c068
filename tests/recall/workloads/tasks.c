// SPDX-License-Identifier: GPL-2.0-only
/* Forks, execs, exits, namespaces and cgroups. */
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "workload.h"

#define CGROUP "/sys/fs/cgroup/recall"
/* tests/lib/recall.sh made this one. */
#define LASTING_CGROUP "/sys/fs/cgroup/recall-lasting"

static struct perf_event_attr heirloom(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);

	attr.inherit = 1;
	return attr;
}

/* A context switch may swap a clone with its origin, but not if it has this. */
static struct perf_event_attr fixed_heirloom(void)
{
	struct perf_event_attr attr = heirloom();

	attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	return attr;
}

static void do_nothing(void)
{
}

static void execute(void)
{
	must(execl("/proc/self/exe", "recall-workload", "--exit", NULL));
}

static void bequeath(struct perf_event_attr attr, void (*heir)(void))
{
	int fd = open_on_self(attr);

	in_child(heir);
	close(fd);
}

void inherit_workload(void)
{
	bequeath(heirloom(), do_nothing);
}

void close_inherited_workload(void)
{
	int fd = open_on_self(heirloom());
	pid_t child = idle_child();

	close(fd);
	end_child(child);
}

/* An event of its own ends a context's being a clone. */
void attach_workload(void)
{
	bequeath(fixed_heirloom(), task_workload);
}

void zombie_workload(void)
{
	pid_t child = must(fork());
	siginfo_t info;

	if (!child)
		_exit(0);
	must(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	must_fail(try_open(heirloom(), child, ANY, -1, 0));
	must(waitpid(child, NULL, 0));
}

void enable_on_exec_workload(void)
{
	struct perf_event_attr attr = fixed_heirloom();

	attr.disabled = 1;
	attr.enable_on_exec = 1;
	bequeath(attr, execute);
}

void remove_on_exec_workload(void)
{
	struct perf_event_attr attr = fixed_heirloom();

	attr.remove_on_exec = 1;
	bequeath(attr, execute);
}

static void count_in_user_space(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);

	attr.exclude_kernel = 1;
	close(open_on_self(attr));
}

void pid_namespace_workload(void)
{
	must(unshare(CLONE_NEWUSER | CLONE_NEWPID));
	in_child(count_in_user_space);
}

/* The records of a mapping, of a task's namespaces and of a cgroup. */
void side_band_workload(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	int fd, program = must(open("/proc/self/exe", O_RDONLY));

	attr.mmap = 1;
	attr.namespaces = 1;
	attr.cgroup = 1;
	fd = open_on_self(attr);
	must((long)mmap(NULL, PAGE, PROT_EXEC, MAP_PRIVATE, program, 0));
	in_child(do_nothing);
	must(mkdir(CGROUP, 0755));
	must(rmdir(CGROUP));
	close(fd);
}

void namespace_records_workload(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);

	attr.namespaces = 1;
	bequeath(attr, do_nothing);
}

/* The plain event avoids the fault "idle-cgroup" of docs/kernel-bugs.md. */
static void count_cgroup(const char *path)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	int dir = must(open(path, O_RDONLY));
	int plain = open_on_cpu(attr);

	close(must(try_open(attr, dir, 0, -1, PERF_FLAG_PID_CGROUP)));
	close(plain);
	close(dir);
}

void cgroup_workload(void)
{
	share_descriptors();
	must(mkdir(CGROUP, 0755));
	count_cgroup(CGROUP);
	must(rmdir(CGROUP));
}

void lasting_cgroup_workload(void)
{
	count_cgroup(LASTING_CGROUP);
}

void not_a_cgroup_workload(void)
{
	int file = must(open("/run/recall-probed", O_RDONLY));

	share_descriptors();
	must_fail(try_open(software(PERF_COUNT_SW_CPU_CLOCK), file, 0, -1,
			   PERF_FLAG_PID_CGROUP));
	close(file);
}

/* A group counts one cgroup, or none. */
void refused_cgroup_member_workload(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	int dir = must(open(LASTING_CGROUP, O_RDONLY));
	int leader = open_on_cpu(attr);

	must_fail(try_open(attr, dir, 0, leader, PERF_FLAG_PID_CGROUP));
	close(leader);
	close(dir);
}

/* The member is in error once its AUX event has gone. */
void cgroup_aux_workload(void)
{
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	int dir = must(open(LASTING_CGROUP, O_RDONLY));
	int plain = open_on_cpu(attr);
	int leader, member;

	leader = must(try_open(of_pmu("recall_trace", 0), dir, 0, -1,
			       PERF_FLAG_PID_CGROUP));
	attr.aux_sample_size = 8;
	member = must(try_open(attr, dir, 0, leader, PERF_FLAG_PID_CGROUP));
	close(leader);
	close(member);
	close(plain);
	close(dir);
}

/*
 * A CPU's heap is replaced only for a cgroup deeper than any before. The depth
 * reached is the size of a file.
 */
void deep_cgroup_workload(void)
{
	int record = must(open("/run/recall-depth", O_WRONLY | O_CREAT, 0600));
	long depth = must(lseek(record, 0, SEEK_END)) + 1;
	char path[PAGE] = CGROUP;

	must(write(record, "+", 1));
	must(mkdir(path, 0755));
	for (long i = 0; i < depth; i++) {
		strncat(path, "/d", sizeof(path) - strlen(path) - 1);
		must(mkdir(path, 0755));
	}
	count_cgroup(path);
	for (long i = 0; i <= depth; i++) {
		must(rmdir(path));
		*strrchr(path, '/') = '\0';
	}
}
