/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFAUDIT_OUTPUT_PROMETHEUS_H
#define PERFAUDIT_OUTPUT_PROMETHEUS_H

/* Prometheus's text format. Every name gets the prefix "perfaudit_". */

#include <stdint.h>
#include <stdio.h>

struct metric {
	FILE *out;
	const char *name;
};

/* Writes HELP and TYPE. A name that ends in _total makes a counter. */
struct metric metric_begin(FILE *out, const char *name, const char *help);

/* Scratch text for metric_put(), from raw text. Join several with commas. */
const char *metric_label(const char *key, const char *value);

/* An ABSENT value is left out. @labels may be NULL. */
void metric_put(struct metric metric, const char *labels, int64_t value);

#endif
