// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/amount.h"
#include "opctl/report/table.h"
#include "opctl/terminal.h"

#define WIDEST_COLUMN 32
#define CELL_SIZE 32

static const char *const column_titles[NR_COLUMNS] = {
	"TIME", "STATE", "CONTAINER", "CGROUP", "CPU",	"PID",	  "TID",
	"COMM", "EXE",	 "IMAGE",     "OFFSET", "LINE", "SYMBOL",
};

static const char *number_cell(uint32_t number, char buffer[CELL_SIZE])
{
	if (number == PROFILE_NONE)
		return "-";
	snprintf(buffer, CELL_SIZE, "%u", number);
	return buffer;
}

static const char *text_cell(const char *text)
{
	return *text ? text : "-";
}

/* With as many decimals as the step needs, and at least two. */
static const char *time_cell(uint64_t time_ns, uint64_t step_ns,
			     char buffer[CELL_SIZE])
{
	int decimals = 9;

	if (time_ns == TIME_UNKNOWN)
		return "-";
	for (; decimals > 2 && !(step_ns % 10); step_ns /= 10)
		decimals--;
	snprintf(buffer, CELL_SIZE, "%.*f", decimals, time_ns / 1e9);
	return buffer;
}

static const char *line_cell(const struct report *report, uint32_t location)
{
	const char *line = report->lines.names[location];

	if (!line)
		return "-";
	return report->full_paths ? line : basename(line);
}

/* Not yet escaped. */
static const char *cell(const struct report *report, const struct row *row,
			enum column column, char buffer[CELL_SIZE])
{
	const struct profile *profile = report->profile;
	const struct context *context = &profile->contexts[row->context];
	const struct mapping *image = location_mapping(profile, row->location);

	switch (column) {
	case COLUMN_TIME:
		return time_cell(row->time_ns, report->query.step_ns, buffer);
	case COLUMN_STATE:
		return text_cell(state_names[context->state]);
	case COLUMN_CONTAINER:
		return text_cell(context->container);
	case COLUMN_CGROUP:
		return text_cell(context->cgroup);
	case COLUMN_CPU:
		return number_cell(context->cpu, buffer);
	case COLUMN_PID:
		return number_cell(context->pid, buffer);
	case COLUMN_TID:
		return number_cell(context->tid, buffer);
	case COLUMN_COMM:
		return text_cell(context->comm);
	case COLUMN_EXE:
		return text_cell(context->exe);
	case COLUMN_IMAGE:
		return report->full_paths ? image->path : mapping_name(image);
	case COLUMN_OFFSET:
		snprintf(buffer, CELL_SIZE, "0x%" PRIx64,
			 profile->locations[row->location].offset);
		return buffer;
	case COLUMN_LINE:
		return line_cell(report, row->location);
	default:
		return location_name(profile, row->location, buffer);
	}
}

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
	int length;

	if (row > table->rows && row->samples == row[-1].samples &&
	    row->self == row[-1].self)
		return text;
	if (report->tsv) {
		snprintf(text, sizeof(text), "%" PRIu64 "\t%.2f", row->samples,
			 share);
		return text;
	}
	length = snprintf(text, sizeof(text), "%9" PRIu64 " %s%7.2f%%%s %7.2f",
			  row->samples, colour(colour_of_share(share)), share,
			  colour(COLOUR_PLAIN),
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
		       size_t nr_rows)
{
	if (nr_rows < table->nr_rows)
		printf("\n%zu more rows; --limit 0 shows all.\n",
		       table->nr_rows - nr_rows);
	if (table->rest)
		printf("\n%" PRIu64 " samples (%.2f%%) %s %s.\n", table->rest,
		       100.0 * table->rest / table->samples,
		       report->query.view == VIEW_CALLERS ?
			       "have no recorded caller of" :
			       "are in the code of",
		       escape(report->subject));
}

void table_print(const struct report *report, const struct table *table)
{
	size_t nr_rows = table->nr_rows;

	if (report->limit && report->limit < nr_rows)
		nr_rows = report->limit;
	if (nr_rows)
		print_rows(report, table, nr_rows);
	if (!report->tsv)
		print_rest(report, table, nr_rows);
}
