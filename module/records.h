/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of a snapshot, as schema/records.def declares them. Each member
 * starts on a word, and a word that holds PA_NONE marks its member as absent,
 * whatever its type. A record with no member present has been withdrawn.
 */
#ifndef PERFAUDIT_RECORDS_H
#define PERFAUDIT_RECORDS_H

#include <linux/sched.h>
#include <linux/string.h>

#include "compat/peek.h"

struct user_struct;

/* clang-format off */

/* enum pa_word_via { PA_VIA_UNKNOWN, PA_VIA_FD, ... } and the like */
#define WORDS(set, unknown)	enum pa_word_##set { PA_##unknown,
#define WORD(constant, text)	PA_##constant,
#define END_WORDS		};
#include "schema/expand.h"

#define PA_MEMBER_INT64		s64
#define PA_MEMBER_INT		s64
#define PA_MEMBER_FLAG		s64
#define PA_MEMBER_ENUM(set)	s64
#define PA_MEMBER_TEXT		const char *
#define PA_MEMBER_COMM		typeof(char[TASK_COMM_LEN])

/* struct pa_event_record { s64 id; const char *kind; ... } and the like */
#define RECORD(kind, ...)		struct pa_##kind##_record {
#define KEY(kind, name, type, ...)	PA_MEMBER_##type name;
#define MEMBER(declaration)		declaration;
#define END_RECORD			};
#include "schema/expand.h"

enum pa_record {
#define RECORD(kind, KIND, ...)	PA_RECORD_##KIND,
#include "schema/expand.h"
	PA_RECORDS
};

union pa_any_record {
#define RECORD(kind, ...)	struct pa_##kind##_record kind;
#include "schema/expand.h"
};

/* clang-format on */

static inline void pa_record_clear(void *record, size_t size)
{
	memset64(record, PA_NONE, size / sizeof(u64));
}

#endif
