// SPDX-License-Identifier: GPL-2.0-only
/* Decides whether to use colour, and applies it. */
#include <string.h>
#include <unistd.h>

#include "lib/color.h"
#include "lib/message.h"
#include "lib/text.h"

static enum {
	UNDECIDED,
	OFF,
	ON
} setting;

void color_choose(const char *when)
{
	const char *veto = getenv("NO_COLOR");

	if (!when || !strcmp(when, "always"))
		setting = ON;
	else if (!strcmp(when, "never"))
		setting = OFF;
	else if (strcmp(when, "auto") != 0)
		fail_usage("--color takes auto, always or never, not '%s'",
			   printable(when));
	else if ((veto && *veto) || !compare_text(getenv("TERM"), "dumb"))
		setting = OFF;
	else
		setting = isatty(STDOUT_FILENO) ? ON : OFF;
}

const char *color_code(enum color color)
{
	static const char *const codes[] = {
		[COLOR_NONE] = "\033[0m",    [COLOR_BOLD] = "\033[1m",
		[COLOR_RED] = "\033[31m",    [COLOR_GREEN] = "\033[32m",
		[COLOR_YELLOW] = "\033[33m",
	};

	if (setting == UNDECIDED)
		color_choose("auto");
	return setting == ON ? codes[color] : "";
}

const char *colored(enum color color, const char *text)
{
	if (color == COLOR_NONE)
		return text;
	return scratch("%s%s%s", color_code(color), text,
		       color_code(COLOR_NONE));
}
