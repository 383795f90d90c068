/* SPDX-License-Identifier: GPL-2.0-only */
/* The least that a snapshot's first line can hold, for tests of the reader. */
#ifndef PERFAUDIT_UNIT_HEADER_H
#define PERFAUDIT_UNIT_HEADER_H

#define HEADER_UP_TO_LOAD_ID                                                 \
	"{\"record\":\"header\",\"format\":1,\"version\":\"0\","             \
	"\"kernel\":\"6.12\",\"arch\":\"x86_64\",\"page_size\":4096,"        \
	"\"time_ns\":2,\"loaded_ns\":1,\"unix_time\":3,\"cpus\":2,"          \
	"\"user_counter\":\"perf_mlock\",\"event_bytes\":1280,"              \
	"\"context_bytes\":256,\"task_bytes\":8192,\"complete\":true,"       \
	"\"census\":true,\"journal_seq\":0,\"refusals\":0,\"unbalanced\":0," \
	"\"objects\":0,\"max_objects\":9,\"load_id\":"
#define HEADER HEADER_UP_TO_LOAD_ID "\"load\"}"

#endif
