// SPDX-License-Identifier: GPL-2.0-only
/* The parts that are measured, and a series of their samples. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "lib/text.h"
#include "watch/series.h"

const struct part_kind parts[NR_PARTS] = {
	[PART_EVENTS] = {
		"events", "perf events", "events", .kernel = true,
		.next_step = "'perfaudit' names their holders; 'perfaudit check' finds leaks",
	},
	[PART_RINGS] = {
		"rings", "ring pages", "ring_bytes", .bytes = true,
		.kernel = true,
		.next_step = "'perfaudit list buffers' says who mapped them",
	},
	[PART_FDS] = {
		"fds", "descriptors", "descriptors", .kernel = true,
		.next_step = "lsfd or 'ls -l /proc/PID/fd' says what they are",
	},
	[PART_MAPS] = {
		"maps", "mappings", "mappings",
		.next_step = "pmap says what they are",
	},
	[PART_ANON] = {
		"anon", "anonymous memory", "anon_bytes", .bytes = true,
		.tolerance = 16 << 10,
		.next_step = "heaptrack names the allocations; 'perfaudit refs' the missing puts",
	},
};

const char *part_amount(enum part part, int64_t amount)
{
	if (parts[part].bytes || !known(amount))
		return human_bytes(amount);
	return number_text(amount);
}

const char *part_rate(enum part part, double per_second)
{
	double size = fabs(per_second);
	const char *sign = per_second < 0 ? "-" : "+", *unit = "s";

	if (size == 0)
		return "0/s";
	if (size < (parts[part].bytes ? 100 : 0.1)) {
		size *= 3600;
		unit = "h";
	}
	if (parts[part].bytes)
		return scratch("%s%s/%s", sign, human_bytes(llround(size)),
			       unit);
	return scratch("%s%.*f/%s", sign, size < 10, size, unit);
}

/* ABSENT is below any value, so it never wins. */
static void absorb_peaks(struct point *point, const struct point *earlier)
{
	for (int part = 0; part < NR_PARTS; part++)
		point->peak[part] = MAX(point->peak[part], earlier->peak[part]);
}

static void thin_out(struct series *series)
{
	struct point *points = series->points;

	series->count /= 2;
	for (size_t i = 0; i < series->count; i++) {
		absorb_peaks(&points[2 * i + 1], &points[2 * i]);
		points[i] = points[2 * i + 1];
	}
	/* A little short, so that jitter does not cost a whole interval. */
	series->spacing = 0.95 * series_last(series)->seconds /
			  (double)series->count;
}

void series_add(struct series *series, const struct sample *sample)
{
	struct point point = { *sample }, *end = series->points + series->count;

	memcpy(point.peak, sample->value, sizeof(point.peak));
	if (!series->samples++)
		series->first = *sample;
	if (!series->count || series->warm.seconds < series->warmup)
		series->warm = *sample;
	if (series->count >= 2 &&
	    end[-1].sample.seconds - end[-2].sample.seconds < series->spacing)
		absorb_peaks(&point, &series->points[--series->count]);
	else if (series->count == SERIES_POINTS)
		thin_out(series);
	series->points[series->count++] = point;
}
