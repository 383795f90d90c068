/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a finding into words. All of these take raw text. */
#ifndef CHECK_WORDS_H
#define CHECK_WORDS_H

#include "check/subject.h"

/* Like discrepancies. @reading and @subject are those of the first. */
struct finding {
	const struct snapshot *snap;
	const struct member *members;
	size_t count;
	const struct reading *reading;
	const struct subject *subject;
	int64_t excess;
	struct json_object *json;
};

/* Writes the headline and the details that its rule asks for. */
void explain_finding(struct finding *finding);

void headline(struct finding *finding, const char *format, ...) PRINTF(2, 3);
void detail(struct finding *finding, const char *label, const char *format, ...)
	PRINTF(3, 4);
void headline_miscount(struct finding *finding);
void detail_event(struct finding *finding, const struct event *event);
void detail_buffer(struct finding *finding, const struct buffer *buffer);
void detail_holds(struct finding *finding);
/* ", 3.2 s ago", or nothing. */
const char *age_words(int64_t ms);

#endif
