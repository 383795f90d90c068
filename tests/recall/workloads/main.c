// SPDX-License-Identifier: GPL-2.0-only
/* recall-workload NAME runs that workload, and --list names them all. */
#include <err.h>
#include <sched.h>
#include <string.h>

#include "workload.h"

static const struct workload {
	const char *name;
	void (*run)(void);
} workloads[] = {
#define WORKLOAD(name) { #name, name##_workload },
#include "workloads.def"
	{}
};

int main(int argc, char **argv)
{
	cpu_set_t first_cpu;

	if (argc != 2)
		errx(2, "usage: recall-workload NAME|--list");
	/* What the workloads execute. */
	if (!strcmp(argv[1], "--exit"))
		return 0;
	CPU_ZERO(&first_cpu);
	CPU_SET(0, &first_cpu);
	must(sched_setaffinity(0, sizeof(first_cpu), &first_cpu));
	for (const struct workload *each = workloads; each->name; each++) {
		if (!strcmp(argv[1], "--list")) {
			puts(each->name);
		} else if (!strcmp(argv[1], each->name)) {
			each->run();
			return 0;
		}
	}
	if (strcmp(argv[1], "--list"))
		errx(2, "no workload is called %s; --list names them", argv[1]);
	return 0;
}
