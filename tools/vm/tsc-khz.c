// SPDX-License-Identifier: GPL-2.0-only
/* Prints the rate of this machine's time stamp counter, in kHz. */

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

struct reading {
	double ms;
	unsigned long long cycles;
};

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A try can be preempted between the two clocks, so the quickest one counts. */
static struct reading read_both_clocks(void)
{
	struct reading best = { 0 };
	double shortest = INFINITY;

	for (int i = 0; i < 16; i++) {
		const double before = now_ms();
		const unsigned long long cycles = __builtin_ia32_rdtsc();
		const double took = now_ms() - before;

		if (took < shortest) {
			shortest = took;
			best = (struct reading){ before + took / 2, cycles };
		}
	}
	return best;
}

int main(void)
{
	const struct reading start = read_both_clocks();
	struct reading end;

	usleep(20000);
	end = read_both_clocks();
	printf("%.0f\n",
	       (double)(end.cycles - start.cycles) / (end.ms - start.ms));
	return 0;
}
