/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the schema into code. Define the macros for the lines that you want and
 * include this file, as often as needed. Other lines expand to nothing, and all
 * the macros are undefined again at the end.
 */
#ifndef PRESENCE
#define PRESENCE(name, help)
#endif
#ifndef WORDS
#define WORDS(set, unknown)
#define WORD(constant, text)
#define END_WORDS
#endif
#ifndef RECORD
#define RECORD(kind, KIND, array, order)
#endif
#ifndef KEY
#define KEY(kind, name, type, presence, help)
#define END_RECORD
#endif
#ifndef MEMBER
#define MEMBER(declaration)
#endif
#ifndef DERIVED
#define DERIVED(declaration)
#endif

#include "presence.def"
#include "words.def"
#include "records.def"

#undef PRESENCE
#undef WORDS
#undef WORD
#undef END_WORDS
#undef RECORD
#undef KEY
#undef END_RECORD
#undef MEMBER
#undef DERIVED
