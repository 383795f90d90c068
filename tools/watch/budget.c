// SPDX-License-Identifier: GPL-2.0-only
/* Reads times and budgets from the command line. */
#include <string.h>

#include "lib/message.h"
#include "lib/text.h"
#include "watch/series.h"

struct unit {
	const char *spellings; /* each between blanks */
	double factor;
};

static const struct unit time_units[] = {
	{ " ms ", 0.001 }, { " s ", 1 },     { " m min ", 60 },
	{ " h ", 3600 },   { " d ", 86400 }, {},
};

static const struct unit byte_units[] = {
	{ " B ", 1 },
	{ " k K KB KiB ", 1 << 10 },
	{ " M MB MiB ", 1 << 20 },
	{ " G GB GiB ", 1 << 30 },
	{},
};

static const struct unit no_units[] = { {} };

/* Negative if there is no such unit. */
static double factor_of(const char *word, const struct unit *unit)
{
	for (; unit->spellings && !strchr(word, ' '); unit++)
		if (strstr(unit->spellings, scratch(" %s ", word)))
			return unit->factor;
	return -1;
}

/* A decimal number with an optional unit; negative if it is malformed. */
static double parse_quantity(const char *text, const struct unit *units)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double number = strtod(text, &end);
	double factor = *end ? factor_of(end, units) : 1;

	if (!digits || digits > 18 || end != text + digits || factor < 0)
		return -1;
	return number * factor;
}

double parse_seconds(const char *option, const char *text)
{
	double seconds = parse_quantity(text, time_units);

	if (seconds < 0 || seconds > 1000 * 86400)
		fail_usage("%s takes a time up to 1000d, such as 2.5, 200ms, 5min or 2h, not '%s'",
			   option, printable(text));
	return seconds;
}

static noreturn void reject(const char *text, const char *problem)
{
	const char *valid = "";

	for (int part = 0; part < NR_PARTS; part++)
		valid = scratch("%s %s", valid, parts[part].name);
	fail_usage("budget '%s' %s.\n"
		   "Write PART=+AMOUNT or PART=AMOUNT/TIME, as in events=+50 or anon=1M/s.\n"
		   "The parts are%s; rings and anon take K, M or G;\n"
		   "TIME is s, min, h or d.",
		   printable(text), problem, valid);
}

struct budget budget_parse(const char *text)
{
	struct budget budget = { text };
	char *period = strdupa(text);
	const char *name = strsep(&period, "="), *amount = strsep(&period, "/");

	while (strcmp(parts[budget.part].name, name))
		if (++budget.part == NR_PARTS)
			reject(text, "names no part");
	if (!amount || (*amount != '+' && !period))
		reject(text, "is neither a rise nor a rate");
	budget.limit = parse_quantity(amount + (*amount == '+'),
				      parts[budget.part].bytes ? byte_units :
								 no_units);
	if (budget.limit < 0)
		reject(text, "has a malformed amount");
	if (period) {
		double seconds = factor_of(period, time_units);

		if (seconds < 0)
			reject(text, "has an unknown unit of time");
		budget.limit /= seconds;
		budget.is_rate = true;
	}
	return budget;
}
