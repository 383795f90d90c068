/* SPDX-License-Identifier: GPL-2.0-only */
/* Colour on terminals. */
#ifndef PERFAUDIT_LIB_COLOR_H
#define PERFAUDIT_LIB_COLOR_H

enum color {
	COLOR_NONE,
	COLOR_BOLD,
	COLOR_RED,
	COLOR_GREEN,
	COLOR_YELLOW
};

/* The argument of --color: auto (the default), always, never; NULL is always. */
void color_choose(const char *when);

/* The terminal's sequence for @color, or "" if colour is off. */
const char *color_code(enum color color);

/* @text in @color, as scratch text. */
const char *colored(enum color color, const char *text);

#endif
