// SPDX-License-Identifier: GPL-2.0-only
/* The schema as tables, for format.c. */
#include "publish/fields.h"

/* clang-format off */
#define WORDS(set, unknown)	static const char *const set##_words[] = { "",
#define WORD(constant, text)	text,
#define END_WORDS		};
#include "schema/expand.h"

#define PA_FIELD_INT		PA_FIELD_INT64
#define PA_FIELD_ENUM(set)	PA_FIELD_WORD, set##_words

#define RECORD(kind, ...)	static const struct pa_field kind##_fields[] = {
#define KEY(kind, name, type, presence, help)				\
	{ #name, ",\"" #name "\":", sizeof(#name) + 3,			\
	  offsetof(struct pa_##kind##_record, name), PA_##presence,	\
	  PA_FIELD_##type },
#define END_RECORD		{} };
#include "schema/expand.h"

const struct pa_layout pa_layouts[PA_RECORDS] = {
#define RECORD(kind, ...)	{ #kind, kind##_fields },
#include "schema/expand.h"
};

/* clang-format on */
