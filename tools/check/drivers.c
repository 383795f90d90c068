// SPDX-License-Identifier: GPL-2.0-only
/* Rules: what a PMU's driver owes the core. */
#include "check/drivers.h"

void name_driver(struct finding *finding, const char *pmu, const char *module)
{
	if (!pmu && !module)
		return;
	json_put_text(finding->json, "pmu", pmu);
	json_put_text(finding->json, "module", module);
	detail(finding, "driver", "%s",
	       join(pmu ? scratch("PMU %s", pmu) : NULL, ", in ",
		    module ? scratch("module %s", module) : NULL));
}

static const struct event *event_of(const struct reading *reading)
{
	const struct buffer *buffer = reading->record;

	if (!reading->record || reading->rule->class == DANGLING_FILE)
		return NULL;
	if (reading->rule->object == OBJECT_BUFFER)
		return buffer->writer;
	return reading->rule->object == OBJECT_EVENT ? reading->record : NULL;
}

void name_driver_of_object(struct finding *finding)
{
	const struct event *event = event_of(finding->reading);

	if (finding->reading->rule->object == OBJECT_MODULE)
		name_driver(finding, NULL, finding->subject->name);
	/* A tracepoint pins its module too, but that has no callbacks. */
	else if (event && event->module &&
		 compare_text(event->pmu, "tracepoint"))
		name_driver(finding, event->pmu, event->module);
}

const struct rule driver_rules[] = { { 0 } };
