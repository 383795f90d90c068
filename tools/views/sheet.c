// SPDX-License-Identifier: GPL-2.0-only
/* Tables whose rows are worked out rather than read from records. */
#include <stdlib.h>

#include "views/view.h"

struct cell sheet_cell(const struct table *table, const void *row,
		       size_t column)
{
	return ((const struct cell *)row)[column];
}

void sheet_add(struct sheet *sheet, const struct cell *cells)
{
	struct table *table = &sheet->table;

	for (size_t i = 0; i < table->nr_columns; i++)
		*array_add(sheet->cells) =
			(struct cell){ cells[i].text ? xstrdup(cells[i].text) :
						       NULL,
				       cells[i].number };
	table->rows = sheet->cells.at;
	table->nr_rows++;
	table->row_size = table->nr_columns * sizeof(*cells);
	table->cell = sheet_cell;
}

void sheet_free(struct sheet *sheet)
{
	for_each(cell, sheet->cells)
		free((void *)cell->text);
	free(sheet->cells.at);
}
