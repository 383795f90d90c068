// SPDX-License-Identifier: GPL-2.0-only
/* The diff as text. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "diff/diff.h"
#include "output/table.h"
#include "output/text.h"

enum {
	MARK,
	OBJECT,
	ID,
	COMMAND,
	PID,
	UID,
	KIND,
	BEFORE,
	AFTER,
	CHANGE
};

static const struct column columns[] = {
	[MARK] = { " ", COLUMN_TEXT },
	[OBJECT] = { "OBJECT", COLUMN_TEXT },
	[ID] = { "ID", COLUMN_NUMBER },
	[COMMAND] = { "COMMAND", COLUMN_TEXT },
	[PID] = { "PID", COLUMN_NUMBER },
	[UID] = { "UID", COLUMN_NUMBER },
	[KIND] = { "KIND", COLUMN_TEXT },
	[BEFORE] = { "OLD", COLUMN_NUMBER },
	[AFTER] = { "NEW", COLUMN_NUMBER },
	[CHANGE] = { "CHANGE", COLUMN_TEXT },
};

static const char *join(const char *text, const char *glue, const char *more)
{
	return text && more ? scratch("%s%s%s", text, glue, more) :
	       text	    ?:
			      more;
}

static const char *amount_text(int64_t amount)
{
	return known(amount) ? scratch("%" PRId64, amount) : "unknown";
}

static const char *value_text(const struct value_info *info, int64_t value)
{
	if (info->words)
		return info->words[value];
	return known(value) ? scratch("%" PRId64, value) : "none";
}

static const char *change_text(const struct value_info *info,
			       const struct group *group,
			       const struct drift *drift)
{
	const char *text;

	if (!drift->changed)
		return NULL;
	if (drift->mixed)
		return scratch("%s differs in %" PRId64, info->name,
			       drift->changed);
	text = scratch("%s %s -> %s", info->name,
		       value_text(info, drift->each[OLD]),
		       value_text(info, drift->each[NEW]));
	if (drift->changed == group->changed)
		return text;
	return scratch("%s in %" PRId64, text, drift->changed);
}

static const char *drift_text(const struct diff *diff,
			      const struct group *group, int value)
{
	const struct value_info *info =
		&object_infos[group->label.object].values[value];
	const struct drift *drift = &group->drifts[value];
	const char *total = NULL;

	if (shows_total(diff, group, value))
		total = scratch("%s %s -> %s", info->name,
				amount_text(drift->total[OLD]),
				amount_text(drift->total[NEW]));
	/* An unknown total must not hide the changes that are known. */
	if (total && known(sum_known(drift->total[OLD], drift->total[NEW])))
		return total;
	return join(total, ", ", change_text(info, group, drift));
}

static const char *drifts_text(const struct diff *diff,
			       const struct group *group)
{
	const char *text = NULL;

	for (int i = 0; i < MAX_VALUES; i++)
		text = join(text, ", ", drift_text(diff, group, i));
	return text;
}

static const char *tally(int64_t count, const char *verb)
{
	return count ? scratch("%" PRId64 " %s", count, verb) : NULL;
}

static const char *counts_text(const struct diff *diff,
			       const struct group *group)
{
	int64_t net = group->count[NEW] - group->count[OLD];
	const char *text;

	if (diff->by_totals)
		return tally(llabs(net), net > 0 ? "more" : "fewer");
	text = join(tally(group->appeared, "appeared"), ", ",
		    tally(group->vanished, "vanished"));
	if (group->appeared && group->vanished && !net)
		text = scratch("%s (turnover, no growth)", text);
	else if (group->appeared && group->vanished)
		text = scratch("%s (turnover %" PRId64 ", growth %+" PRId64 ")",
			       text, MIN(group->appeared, group->vanished),
			       net);
	return join(text, ", ", tally(group->changed, "changed"));
}

static struct cell mark_of(const struct group *group)
{
	int64_t net = group->count[NEW] - group->count[OLD];

	if (net)
		return net > 0 ? (struct cell){ "+", .color = COLOR_GREEN } :
				 (struct cell){ "-", .color = COLOR_RED };
	return (struct cell){ group->differs ? "~" : "?",
			      .color = COLOR_YELLOW };
}

static struct cell label_cell(const struct label *label, size_t column)
{
	switch (column) {
	case OBJECT:
		return (struct cell){ object_infos[label->object].name };
	case COMMAND:
		return (struct cell){ label->comm };
	case UID:
		return (struct cell){ .number = label->uid };
	default:
		return (struct cell){ join(label->kind, " ",
					   label->inherited ? "(inherited)" :
							      NULL) };
	}
}

static struct cell group_cell(const struct table *table, const void *row,
			      size_t column)
{
	const struct group *group = *(struct group *const *)row;
	const struct diff *diff = table->context;
	struct cell cell;

	switch (column) {
	case MARK:
		return mark_of(group);
	case PID:
		return (struct cell){ .number = group->pid };
	case BEFORE:
	case AFTER:
		return (struct cell){ .number = group->count[column == AFTER] };
	case CHANGE:
		cell = mark_of(group);
		cell.text = drifts_text(diff, group);
		cell.text = join(counts_text(diff, group), ": ", cell.text);
		return cell;
	default:
		return label_cell(&group->label, column);
	}
}

static struct cell pair_cell(const struct table *table, const void *row,
			     size_t column)
{
	const struct item *item = pair_item(row);
	struct group group;
	struct cell cell;

	if (column == ID || column == PID)
		return (struct cell){ .number = column == ID ? item->id :
							       item->pid };
	if (column != MARK && column != CHANGE)
		return label_cell(&item->profile->label, column);
	group = pair_group(row);
	cell = mark_of(&group);
	if (column == MARK)
		return cell;
	cell.text = drifts_text(table->context, &group);
	if (group.appeared || group.vanished)
		cell.text = join(group.appeared ? "appeared" : "vanished", ": ",
				 cell.text);
	return cell;
}

static void print_heading(const struct diff *diff)
{
	const struct header *old = &diff->digests[OLD]->header;
	const struct header *new = &diff->digests[NEW]->header;
	const char *when = "";

	if (snapshot_same_boot(old, new) && known(old->time_ns) &&
	    known(new->time_ns)) {
		int64_t ms = (new->time_ns - old->time_ns) / NS_PER_MS;

		when = scratch(", %s %s", human_age(llabs(ms)),
			       new->time_ns < old->time_ns ? "earlier" :
							     "later");
	}
	puts(colored(COLOR_BOLD,
		     scratch("--- %s (%s)", printable(diff->digests[OLD]->name),
			     printable(old->kernel))));
	puts(colored(COLOR_BOLD, scratch("+++ %s (%s%s)",
					 printable(diff->digests[NEW]->name),
					 printable(new->kernel), when)));
}

static void print_method(const struct diff *diff)
{
	const struct header *old = &diff->digests[OLD]->header;
	const struct header *new = &diff->digests[NEW]->header;
	bool rebooted = old->boot_id && new->boot_id &&
			!snapshot_same_boot(old, new);

	printf("Different %s: compared by totals per command, uid and kind%s.\n",
	       rebooted ? "boots" : "loads of the module",
	       diff->groups.count ? "" : ", which agree");
	if (old->page_size != new->page_size)
		printf("Sizes are in pages, of %s and of %s.\n",
		       human_bytes(old->page_size),
		       human_bytes(new->page_size));
}

#define NEGATIVES_SHOWN 10

static void print_negative(const struct negative *negative)
{
	const struct item *old = negative->pair.items[OLD];
	const struct item *new = negative->pair.items[NEW];
	const struct label *label = &new->profile->label;
	const char *name =
		object_infos[label->object].values[negative->value].name;
	const char *line;

	if (label->object == OBJECT_USER)
		line = scratch("%s of uid %" PRId64,
			       printable(label->kind ?: name), label->uid);
	else
		line = scratch("%s of %s", name,
			       named(printable(label->comm), new->pid));
	line = scratch("! %s is negative: %s", line,
		       counted(new->profile->values[negative->value], "page"));
	if (old)
		line = scratch("%s (was %s)", line,
			       amount_text(old->profile
						   ->values[negative->value]));
	puts(colored(COLOR_BOLD, colored(COLOR_RED, line)));
}

static void print_negatives(const struct diff *diff, bool detail)
{
	size_t count = diff->negatives.count;
	size_t shown = detail ? count : MIN(count, NEGATIVES_SHOWN);

	if (!count)
		return;
	putchar('\n');
	for (size_t i = 0; i < shown; i++)
		print_negative(&diff->negatives.at[i]);
	if (shown < count)
		printf("! and %zu more; --detail lists them\n", count - shown);
	puts("  More was refunded than paid; 'perfaudit check' names the operation.");
}

void diff_print(const struct diff *diff, bool detail)
{
	struct table table = {
		.columns = columns,
		.nr_columns = ARRAY_SIZE(columns),
		.defaults = " ,OBJECT,COMMAND,PID,UID,KIND,OLD,NEW,CHANGE",
		.rows = diff->groups.at,
		.nr_rows = diff->groups.count,
		.row_size = sizeof(struct group *),
		.context = diff,
		.cell = group_cell,
	};

	if (diff->groups.count)
		print_heading(diff);
	if (diff->by_totals) {
		print_method(diff);
		table.defaults = " ,OBJECT,COMMAND,UID,KIND,OLD,NEW,CHANGE";
	} else if (detail) {
		table.defaults = " ,OBJECT,ID,COMMAND,PID,UID,KIND,CHANGE";
		table.rows = diff->pairs.at;
		table.nr_rows = diff->pairs.count;
		table.row_size = sizeof(struct pair);
		table.cell = pair_cell;
	}
	if (!diff->groups.count)
		return;
	table_print(&table, &(struct table_options){ 0 });
	print_negatives(diff, detail);
}
