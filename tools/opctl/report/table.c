// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/amount.h"
#include "opctl/report/cells.h"
#include "opctl/report/table.h"
#include "opctl/terminal.h"

static const char *const column_titles[NR_COLUMNS] = {
	"TIME", "STATE", "CONTAINER", "CGROUP", "CPU",	  "PID",  "TID",
	"COMM", "EXE",	 "COMMAND",   "IMAGE",	"OFFSET", "LINE", "SYMBOL",
};

static bool is_last_column(const struct report *report, enum column column)
{
	return report->columns >> column == 1;
}

/* A table may have 100,000 rows, and neighbours mostly have one count. */
static const char *figures(const struct report *report,
			   const struct table *table, const struct row *row)
{
	const struct event *event =
		&report->profile->events[report->query.event];
	static char text[160];
	double share = 100.0 * row->samples / table->samples;
	bool at_least;
	int length;

	if (row > table->rows && row->samples == row[-1].samples &&
	    row->self == row[-1].self && row->hidden == row[-1].hidden)
		return text;
	if (report->tsv) {
		snprintf(text, sizeof(text), "%" PRIu64 "\t%.2f", row->samples,
			 share);
		return text;
	}
	at_least = is_undercount(row->samples, row->hidden, table->samples);
	length = snprintf(text, sizeof(text), "%9" PRIu64 " %s%8s%s ",
			  row->samples, colour(colour_of_share(share)),
			  share_text(share, at_least).text,
			  colour(COLOUR_PLAIN));
	length += snprintf(text + length, sizeof(text) - length,
			   at_least ? "%+7.2f" : "%7.2f",
			   at_least ?
				   percent_of(row->hidden, table->samples) :
				   share_margin(row->samples, table->samples));
	if (report->query.view == VIEW_INCLUSIVE)
		length += snprintf(text + length, sizeof(text) - length,
				   " %7.2f%%",
				   100.0 * row->self / table->samples);
	if (event_is_timed_wall(event))
		snprintf(text + length, sizeof(text) - length, " %8s",
			 amount_of_samples(event, row->samples).text);
	return text;
}

static void print_cell(const struct report *report, enum column column,
		       const char *text, const size_t *widths)
{
	text = escape(text);
	fputs_unlocked(report->tsv ? "\t" : "  ", stdout);
	fputs_unlocked(text, stdout);
	if (is_last_column(report, column))
		putchar_unlocked('\n');
	else
		for (size_t i = strlen(text); i < widths[column]; i++)
			putchar_unlocked(' ');
}

static void measure_column(const struct report *report,
			   const struct table *table, size_t nr_rows,
			   enum column column, size_t *width)
{
	char buffer[CELL_SIZE];

	*width = strlen(column_titles[column]);
	if (is_last_column(report, column))
		return;
	for (size_t i = 0; i < nr_rows; i++) {
		size_t length = strlen(
			escape(cell(report, &table->rows[i], column, buffer)));

		if (length > *width &&
		    (length <= WIDEST_COLUMN || report->full_paths))
			*width = length;
	}
}

static void print_rows(const struct report *report, const struct table *table,
		       size_t nr_rows)
{
	const struct event *event =
		&report->profile->events[report->query.event];
	size_t widths[NR_COLUMNS] = {};
	char buffer[CELL_SIZE];

	if (!report->tsv) {
		printf("\n%9s %8s %7s%s%s", "SAMPLES", "PERCENT", "+/-",
		       report->query.view == VIEW_INCLUSIVE ? "     SELF" : "",
		       event_is_timed_wall(event) ? "     WALL" : "");
		for (int c = 0; c < NR_COLUMNS; c++) {
			if (!(report->columns & 1U << c))
				continue;
			measure_column(report, table, nr_rows, c, &widths[c]);
			print_cell(report, c, column_titles[c], widths);
		}
	}
	for (const struct row *row = table->rows; nr_rows--; row++) {
		fputs_unlocked(figures(report, table, row), stdout);
		for (int c = 0; c < NR_COLUMNS; c++)
			if (report->columns & 1U << c)
				print_cell(report, c,
					   cell(report, row, c, buffer),
					   widths);
	}
}

static void print_rest(const struct report *report, const struct table *table,
		       size_t nr_rows, size_t nr_small)
{
	bool undercounts = false;

	for (size_t i = 0; i < nr_rows; i++)
		undercounts |= is_undercount(table->rows[i].samples,
					     table->rows[i].hidden,
					     table->samples);
	if (undercounts)
		puts("\n>= marks a lower bound: cut stacks may hide as many more points as follow the +.");
	if (nr_rows < table->nr_rows)
		printf("\n%zu more rows; --limit 0 shows all.\n",
		       table->nr_rows - nr_rows);
	if (nr_small)
		printf("\n%zu row%s under %g%%.\n", nr_small,
		       nr_small == 1 ? " is" : "s are", report->percent_limit);
	if (table->rest)
		printf("\n%" PRIu64 " samples (%.2f%%) %s %s.\n", table->rest,
		       100.0 * table->rest / table->samples,
		       report->query.view == VIEW_CALLERS ?
			       "have no recorded caller of" :
			       "are in the code of",
		       escape(report->subject));
}

/* Returns how many. */
static size_t drop_small_rows(struct table *table, double percent_limit)
{
	size_t count = table->nr_rows;

	table->nr_rows = 0;
	for (size_t i = 0; i < count; i++)
		if (percent_of(table->rows[i].samples, table->samples) >=
		    percent_limit)
			table->rows[table->nr_rows++] = table->rows[i];
	return count - table->nr_rows;
}

void table_print(const struct report *report, struct table *table)
{
	size_t nr_small = drop_small_rows(table, report->percent_limit);
	size_t nr_rows = table->nr_rows;

	if (report->limit && report->limit < nr_rows)
		nr_rows = report->limit;
	if (nr_rows)
		print_rows(report, table, nr_rows);
	if (!report->tsv)
		print_rest(report, table, nr_rows, nr_small);
}
