// SPDX-License-Identifier: GPL-2.0-only
/* Feeds getopt_long() from a command's table, and prints its help. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/color.h"
#include "lib/message.h"
#include "lib/options.h"
#include "lib/text.h"

/* getopt_long() returns a long option as this plus its index. */
#define LONG_OPTION 256

static const struct option_row color = { "color", "", "WHEN",
					 "auto, always or never",
					 .take = color_choose };
static const struct option_row help = { "help", "h", NULL, "print this help" };
static const struct option_row version = { "version", "V", NULL,
					   "print the version" };

static const char *spelling(const struct option_row *row)
{
	return row == &color ? "color[=WHEN]" :
			       join(row->name, " ", row->argument);
}

static void print_help(const struct syntax *syntax,
		       const struct option_row *const *rows)
{
	int width = 0;

	for (size_t i = 0; rows[i]; i++)
		width = MAX(width, (int)strlen(spelling(rows[i])));
	printf("Usage: %s\n\nOptions:\n", syntax->usage);
	for (; *rows; rows++) {
		char letter = *(*rows)->letters;

		printf("  %3s --%-*s  %s\n",
		       letter ? scratch("-%c,", letter) : "", width,
		       spelling(*rows), (*rows)->help);
	}
	printf("\nExamples:\n%s", syntax->examples);
	if (syntax->statuses)
		printf("\nExit status: %s.\n", syntax->statuses);
}

static void store(const struct option_row *row, const char *value)
{
	if (row->flag)
		*row->flag = true;
	else if (row->take)
		row->take(value);
	else if (row->once && *row->text)
		fail_usage("--%s may be given once", row->name);
	else if (!*value)
		fail_usage("--%s needs a %s, and got an empty one", row->name,
			   row->argument);
	else if (row->text)
		*row->text = value;
	else if (row->number)
		*row->number = parse_number(scratch("--%s", row->name), value,
					    1, INT32_MAX);
	else
		*scratch_add(*row->list) = value;
}

static const struct option_row *
next_option(const struct syntax *syntax, const struct option_row *const *rows,
	    int argc, char **argv)
{
	const char *letters = syntax->runs_command ? "+" : "";
	ARRAY(struct option) names = { 0 };
	int code;

	for (int i = 0; rows[i]; i++) {
		int kind = rows[i] == &color ? optional_argument :
					       !!rows[i]->argument;

		*scratch_add(names) = (struct option){ rows[i]->name, kind,
						       NULL, LONG_OPTION + i };
		for (const char *letter = rows[i]->letters; *letter; letter++)
			letters = scratch("%s%c%s", letters, *letter,
					  kind ? ":" : "");
	}
	scratch_add(names);
	code = getopt_long(argc, argv, letters, names.at, NULL);
	if (code < 0)
		return NULL;
	for (int i = 0; rows[i]; i++)
		if (code < LONG_OPTION ? !!strchr(rows[i]->letters, code) :
					 code == LONG_OPTION + i)
			return rows[i];
	fail_option();
}

char **parse_options(const struct syntax *syntax, const struct option_row *rows,
		     int argc, char **argv)
{
	ARRAY(const struct option_row *) all = { 0 };
	const struct option_row *row;

	for (; rows->name; rows++)
		*scratch_add(all) = rows;
	if (syntax->color)
		*scratch_add(all) = &color;
	*scratch_add(all) = &help;
	if (syntax->version)
		*scratch_add(all) = &version;
	*scratch_add(all) = NULL;

	while ((row = next_option(syntax, all.at, argc, argv))) {
		if (row == &help)
			print_help(syntax, all.at);
		else if (row == &version)
			puts(syntax->version);
		else
			store(row, optarg);
		if (row == &help || row == &version)
			exit(finish_output(STATUS_CLEAN));
	}
	return argv + optind;
}
