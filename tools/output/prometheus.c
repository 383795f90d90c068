// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "output/prometheus.h"
#include "output/text.h"

#define LONGEST_LABEL 128

struct metric metric_begin(FILE *out, const char *name, const char *help)
{
	const char *suffix = strrchr(name, '_') ?: "";

	fprintf(out, "# HELP perfaudit_%s %s\n# TYPE perfaudit_%s %s\n", name,
		help, name, strcmp(suffix, "_total") ? "gauge" : "counter");
	return (struct metric){ out, name };
}

const char *metric_label(const char *key, const char *value)
{
	const char *in = printable(value);
	char quoted[2 * LONGEST_LABEL + 1], *out = quoted;

	for (int i = 0; in[i] && i < LONGEST_LABEL; i++) {
		if (in[i] == '"' || in[i] == '\\')
			*out++ = '\\';
		*out++ = in[i];
	}
	*out = '\0';
	return scratch("%s=\"%s\"", key, quoted);
}

void metric_put(struct metric metric, const char *labels, int64_t value)
{
	if (known(value))
		fprintf(metric.out, "perfaudit_%s%s %" PRId64 "\n", metric.name,
			labels ? scratch("{%s}", labels) : "", value);
}
