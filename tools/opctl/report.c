// SPDX-License-Identifier: GPL-2.0
/* opctl report: a table of where the samples fell. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/analysis/aggregate.h"
#include "lib/base/escape.h"
#include "lib/symbols/line_names.h"
#include "opctl/commands.h"
#include "opctl/heading.h"
#include "opctl/input.h"
#include "opctl/output.h"
#include "opctl/terminal.h"

#define TERMINAL_ROWS 40
#define WIDEST_COLUMN 32
#define CELL_SIZE 24

enum column {
	COLUMN_CPU,
	COLUMN_PID,
	COLUMN_TID,
	COLUMN_COMM,
	COLUMN_EXE,
	COLUMN_IMAGE,
	COLUMN_OFFSET,
	COLUMN_LINE,
	COLUMN_SYMBOL,
	NR_COLUMNS
};

static const char *const column_titles[NR_COLUMNS] = {
	"CPU", "PID", "TID", "COMM", "EXE", "IMAGE", "OFFSET", "LINE", "SYMBOL",
};

#define SHOW(name) (1U << COLUMN_##name)

static const struct sort_key {
	const char *name;
	unsigned int by;
	unsigned int columns;
	unsigned int needs; /* what must not be omitted in reading */
} sort_keys[] = {
	{ "symbol", BY_SYMBOL, SHOW(IMAGE) | SHOW(SYMBOL), 0 },
	{ "image", BY_IMAGE, SHOW(IMAGE), 0 },
	{ "address", BY_ADDRESS, SHOW(IMAGE) | SHOW(OFFSET) | SHOW(SYMBOL), 0 },
	{ "line", BY_ADDRESS, SHOW(IMAGE) | SHOW(LINE) | SHOW(SYMBOL), 0 },
	{ "comm", BY_COMM, SHOW(COMM), OMIT_COMM },
	{ "exe", BY_EXE, SHOW(EXE), OMIT_EXE },
	{ "pid", BY_PID, SHOW(PID) | SHOW(COMM),
	  OMIT_PID | OMIT_TID | OMIT_COMM },
	{ "tid", BY_TID, SHOW(TID) | SHOW(COMM), OMIT_TID | OMIT_COMM },
	{ "cpu", BY_CPU, SHOW(CPU), OMIT_CPU },
};

struct report {
	struct input input;
	struct profile *profile;
	struct query query;
	struct line_names lines;
	const char *output;
	const char *focus;
	const char *subject;
	unsigned int columns;
	size_t limit;
	bool has_limit;
	bool tsv;
	bool full_paths;
};

static const char help[] =
	"Usage: opctl report [OPTION]...\n"
	"Show where the samples of a recording fell.\n\n"
	"  -s, --sort KEY,...   a row for each symbol (the default), image, line,\n"
	"                       address, comm, exe, pid, tid or cpu\n"
	"      --inclusive      count a sample for all the functions on its stack\n"
	"      --callers SYM    the functions that called SYM\n"
	"      --callees SYM    the functions that SYM called\n"
	"      --focus SYM      only the samples in or under SYM\n"
	"  -n, --limit N        at most N rows, or all for 0 (on a terminal, 40)\n"
	"      --full-paths     show the directories of images\n"
	"      --tsv            no heading, and tabs between the columns\n"
	"  -o, --output FILE    write to FILE, not to standard output\n" INPUT_HELP
	"  -h, --help           show this help\n\n"
	"Examples:\n"
	"  opctl report --sort comm,image\n"
	"  opctl report --callers memcpy\n"
	"  opctl report -i board.pb.gz --sysroot rootfs --vmlinux vmlinux\n";

static void add_sort_key(struct report *report, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sort_keys); i++) {
		if (strcmp(sort_keys[i].name, name) != 0)
			continue;
		report->query.by |= sort_keys[i].by;
		report->columns |= sort_keys[i].columns;
		report->input.omit &= ~sort_keys[i].needs;
		return;
	}
	usage_error("cannot sort by '%s'", escape(name));
}

static void set_view(struct report *report, enum view view, const char *subject)
{
	if (report->query.view != VIEW_SELF)
		usage_error(
			"give only one of --inclusive, --callers and --callees");
	report->query.view = view;
	report->subject = subject;
}

/* False if there is no more to do. */
static bool parse_options(struct report *report, int argc, char **argv)
{
	enum {
		INCLUSIVE = 256,
		CALLERS,
		CALLEES,
		FOCUS,
		FULL_PATHS,
		TSV
	};
	static const struct option options[] = {
		{ "sort", required_argument, NULL, 's' },
		{ "inclusive", no_argument, NULL, INCLUSIVE },
		{ "callers", required_argument, NULL, CALLERS },
		{ "callees", required_argument, NULL, CALLEES },
		{ "focus", required_argument, NULL, FOCUS },
		{ "limit", required_argument, NULL, 'n' },
		{ "full-paths", no_argument, NULL, FULL_PATHS },
		{ "tsv", no_argument, NULL, TSV },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		INPUT_OPTIONS,
		{}
	};
	int c;

	while ((c = getopt_long(argc, argv, "s:n:o:h" INPUT_LETTERS, options,
				NULL)) != -1) {
		switch (c) {
		case 's':
			for (char *rest = optarg; rest;)
				add_sort_key(report, strsep(&rest, ","));
			break;
		case INCLUSIVE:
			set_view(report, VIEW_INCLUSIVE, NULL);
			break;
		case CALLERS:
			set_view(report, VIEW_CALLERS, optarg);
			break;
		case CALLEES:
			set_view(report, VIEW_CALLEES, optarg);
			break;
		case FOCUS:
			report->focus = optarg;
			break;
		case 'n':
			report->limit = parse_option_number("--limit", optarg,
							    0, INT_MAX);
			report->has_limit = true;
			break;
		case FULL_PATHS:
			report->full_paths = true;
			break;
		case TSV:
			report->tsv = true;
			break;
		case 'o':
			report->output = optarg;
			break;
		case 'h':
			fputs(help, stdout);
			return false;
		default:
			if (!input_option(&report->input, c, optarg))
				usage_error(NULL);
		}
	}
	if (optind < argc)
		usage_error("unexpected '%s'; name a recording with -i",
			    escape(argv[optind]));
	return true;
}

static const char *number_cell(uint32_t number, char buffer[CELL_SIZE])
{
	if (number == PROFILE_NONE)
		return "-";
	snprintf(buffer, CELL_SIZE, "%u", number);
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
	case COLUMN_CPU:
		return number_cell(context->cpu, buffer);
	case COLUMN_PID:
		return number_cell(context->pid, buffer);
	case COLUMN_TID:
		return number_cell(context->tid, buffer);
	case COLUMN_COMM:
		return *context->comm ? context->comm : "-";
	case COLUMN_EXE:
		return *context->exe ? context->exe : "-";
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
	static char text[128];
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
		snprintf(text + length, sizeof(text) - length, " %7.2f%%",
			 100.0 * row->self / table->samples);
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
	size_t widths[NR_COLUMNS] = {};
	char buffer[CELL_SIZE];

	if (!report->tsv) {
		printf("\n%9s %8s %7s%s", "SAMPLES", "PERCENT", "+/-",
		       report->query.view == VIEW_INCLUSIVE ? "     SELF" : "");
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

static void print_scope(const struct report *report, const struct table *table)
{
	const struct query *query = &report->query;
	uint64_t all = report->profile->events[query->event].samples;

	heading_print_event(report->profile, query->event,
			    input_is_filtered(&report->input));
	if (!all || (!report->focus && !report->subject))
		return;
	printf("Showing:  ");
	if (report->subject)
		printf("%s of %s%s",
		       query->view == VIEW_CALLERS ? "callers" : "callees",
		       escape(report->subject), report->focus ? ", " : "");
	if (report->focus)
		printf("in or under %s", escape(report->focus));
	printf(": %" PRIu64 " samples, %.2f%% of all\n", table->samples,
	       100.0 * table->samples / all);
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

static void report_event(struct report *report, uint32_t event)
{
	struct table table;
	size_t nr_rows;

	report->query.event = event;
	aggregate(&table, report->profile, &report->query);
	nr_rows = table.nr_rows;
	if (report->limit && report->limit < nr_rows)
		nr_rows = report->limit;

	if (!report->tsv)
		print_scope(report, &table);
	if (nr_rows)
		print_rows(report, &table, nr_rows);
	if (!report->tsv)
		print_rest(report, &table, nr_rows);
	heading_warn_few(report->profile, event, table.samples);
	table_free(&table);
}

static void find_lines(struct report *report)
{
	progress_begin("Reading line numbers");
	line_names_find(&report->lines, report->profile, &report->input.paths);
	progress_end();
	if (!(report->columns & SHOW(OFFSET)))
		report->query.stand_ins = report->lines.stand_ins;
}

static void load(struct report *report)
{
	bool wants_stacks = report->focus || report->query.view != VIEW_SELF;
	const struct profile *profile = report->profile;

	if (!wants_stacks)
		report->input.omit |= OMIT_CALLERS;
	input_load(&report->input, report->profile);
	if (wants_stacks && profile->nr_samples &&
	    !profile_has_stacks(profile)) {
		if (report->subject)
			die("the recording has no call stacks; record with -g");
		warnx("the recording has no call stacks; record with -g to count what functions call");
	}
	if (report->columns & SHOW(LINE))
		find_lines(report);
	if (report->focus)
		report->query.focus = input_symbol(profile, report->focus);
	if (report->subject)
		report->query.subject = input_symbol(profile, report->subject);
}

int cmd_report(int argc, char **argv)
{
	struct profile *profile = &(struct profile){};
	struct report report = { .input.omit = OMIT_CONTEXT,
				 .profile = profile };
	uint32_t event;

	if (!parse_options(&report, argc, argv))
		return EXIT_SUCCESS;
	if (!report.columns)
		add_sort_key(&report, "symbol");
	load(&report);
	event = input_event(&report.input, profile);
	output_redirect(report.output);
	if (!report.has_limit && !report.tsv && isatty(STDOUT_FILENO))
		report.limit = TERMINAL_ROWS;

	if (report.tsv)
		heading_warn_losses(profile);
	else
		heading_print(profile);
	report_event(&report, event);
	while (!report.input.event && ++event < profile->nr_events) {
		if (report.tsv) {
			warnx("this is %s alone; -e %s shows that event",
			      escape(profile->events[0].name),
			      escape(profile->events[event].name));
			continue;
		}
		putchar('\n');
		report_event(&report, event);
	}
	free((void *)report.query.focus);
	free((void *)report.query.subject);
	line_names_free(&report.lines);
	profile_free(profile);
	return EXIT_SUCCESS;
}
