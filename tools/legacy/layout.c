// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "legacy/layout.h"
#include "legacy/legacy.h"
#include "opctl/heading.h"

static const struct field {
	const char *title;
	int width, width_2003;
	char letter;
} fields[] = {
	{ "vma", 9, 9, 'v' },		{ "samples", 9, 9, 's' },
	{ "cum. samples", 14, 9, 'S' }, { "%", 9, 12, 'p' },
	{ "cum. %", 11, 10, 'P' },	{ "diff %", 10, 10, 'D' },
	{ "linenr info", 28, 28, 'l' }, { "linenr info", 28, 28, 'L' },
	{ "image name", 25, 24, 'i' },	{ "image name", 25, 24, 'I' },
	{ "app name", 25, 24, 'e' },	{ "app name", 25, 24, 'E' },
	{ "symbol name", 25, 24, 'n' },
};

#define COUNT_FIELDS "sSpPD"
#define NAME_FIELDS "lLiIeEn"
#define NAME_FIELDS_2003 "nlLiIeE"

/* A row on its way out.  Padding waits for the next field, so none trails. */
struct pen {
	const struct layout *layout;
	const struct layout_row *row; /* NULL for the titles */
	const uint64_t *sums;
	int padding;
};

const char *format_percent(char text[PERCENT_SIZE], double percent)
{
	if (percent == 0)
		snprintf(text, PERCENT_SIZE, "%7d", 0);
	else if (fabs(percent) <= 0.001)
		snprintf(text, PERCENT_SIZE, "%7.1e", percent);
	else
		snprintf(text, PERCENT_SIZE, "%7.*f",
			 fabs(percent) < 99.99995 ? 4 : 3, percent);
	return text;
}

bool node_reaches(const struct node *node, const struct node *whole,
		  double threshold)
{
	for (size_t i = 0; i < node->tree->nr_columns; i++)
		if (percent_of(node->counts[i], whole->counts[i]) >= threshold)
			return true;
	return false;
}

static const char *info_or_unknown(const struct report_tree *tree,
				   const char *key)
{
	const char *value = profile_info(&tree->profile, key);

	return value ? escape(value) : "unknown";
}

static void print_event(struct report_tree *tree, uint32_t id, bool of_2003,
			const char *prefix)
{
	struct shown_event event = report_tree_event(tree, id);

	fputs(prefix, stdout);
	if (event.clock) {
		puts("Profiling through timer interrupt");
		return;
	}
	if (of_2003)
		printf("Counter %u counted", id);
	else
		printf("Counted");
	printf(" %s events (%s) with a unit mask of 0x%02x (%s) count %" PRIu64
	       "\n",
	       escape(event.name), escape(event.description), event.mask,
	       event.mask ? "As the event is described" : "No unit mask",
	       event.count);
}

void print_heading(struct report_tree *tree, bool of_2003, const char *prefix)
{
	const char *cpu = info_or_unknown(tree, INFO_CPU);
	const char *mhz = info_or_unknown(tree, INFO_CPU_MHZ);

	if (of_2003)
		printf("%sCpu type: %s\n%sCpu speed was (MHz estimation) : %s\n",
		       prefix, cpu, prefix, mhz);
	else
		printf("%sCPU: %s, speed %s MHz (estimated)\n", prefix, cpu,
		       mhz);
	for (size_t i = 0; i < (tree->axis ? 1 : tree->nr_columns); i++)
		print_event(tree, tree->columns[i].event, of_2003, prefix);
	for (size_t i = 0; tree->axis && i < tree->nr_columns; i++)
		printf("%s%s %d\n", prefix,
		       !strcmp(tree->axis, "cpu") ?
			       "Samples on CPU" :
		       !strcmp(tree->axis, "tid") ?
			       "Processes with a thread ID of" :
			       "Processes with a thread group ID of",
		       tree->columns[i].id);
}

void print_notes(const struct report_tree *tree)
{
	const struct profile *profile = &tree->profile;
	uint64_t idle = profile->tally[TALLY_IDLE_NS];

	if (profile->events[tree->columns[0].event].clock)
		warnx("these are samples of a timer, not of the CPU's cycles");
	if (idle)
		warnx("the CPUs were idle %.1f%% of the time",
		      percent_of(idle, idle + profile->tally[TALLY_BUSY_NS]));
	heading_warn_losses(profile);
}

void layout_add_fields(struct layout *layout, const char *letters)
{
	for (; *letters; letters++)
		if (!strchr(layout->fields, *letters))
			strncat(layout->fields, letters, 1);
}

void layout_begin(struct layout *layout, const struct nodes *symbols)
{
	layout->sums = xcalloc(layout->tree->nr_columns, sizeof(uint64_t));
	layout->address_digits = 8;
	for (size_t i = 0; strchr(layout->fields, 'v') && i < symbols->nr; i++)
		if (node_address(symbols->at[i]) > UINT32_MAX)
			layout->address_digits = 16;
}

static char *percent_text(const struct pen *pen, uint64_t part, size_t column)
{
	double percent = percent_of(part, pen->row->totals[column]);
	char text[PERCENT_SIZE];

	if (pen->layout->of_2003)
		return xasprintf("%g", percent);
	return xstrdup(format_percent(text, percent));
}

static char *line_text(const struct node *node, bool whole_path)
{
	struct source_place place = node_line(node);

	if (!place.file)
		return xstrdup("(no location information)");
	return xasprintf("%s:%u",
			 escape(whole_path ? place.file : basename(place.file)),
			 place.line);
}

static char *field_text(const struct pen *pen, char letter, size_t column)
{
	const struct layout_row *row = pen->row;
	const struct node *place = row->address ? row->address : row->symbol;
	const char *path;

	switch (letter) {
	case 'v':
		return xasprintf("%0*" PRIx64, pen->layout->address_digits,
				 node_address(place));
	case 's':
		return xasprintf("%" PRIu64, row->counts[column]);
	case 'S':
		return xasprintf("%" PRIu64, pen->sums[column]);
	case 'p':
		return percent_text(pen, row->counts[column], column);
	case 'P':
		return percent_text(pen, pen->sums[column], column);
	case 'D':
		return xstrdup(row->difference);
	case 'l':
	case 'L':
		return line_text(place, letter == 'l');
	}
	if (row->address)
		return xstrdup("");
	if (letter == 'n')
		return xasprintf("%s%s", escape(row->symbol->name),
				 row->suffix ? row->suffix : "");
	path = strchr("iI", letter) ? symbol_image(row->symbol) :
				      symbol_application(row->symbol);
	return xstrdup(escape(strchr("IE", letter) ? basename(path) : path));
}

static void print_field(struct pen *pen, const struct field *field,
			size_t column)
{
	const struct layout *layout = pen->layout;
	char *text = pen->row ? field_text(pen, field->letter, column) :
				xstrdup(field->title);
	int width = layout->of_2003 ? field->width_2003 : field->width;
	int gap = layout->gap ? layout->gap : 1;

	if (*text) {
		printf("%*s%s", pen->padding, "", text);
		pen->padding = 0;
	}
	width -= strlen(text);
	pen->padding += width > gap ? width : gap;
	free(text);
}

static void print_fields(struct pen *pen, const char *order, size_t column)
{
	for (; *order; order++)
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			if (fields[i].letter == *order &&
			    strchr(pen->layout->fields, *order))
				print_field(pen, &fields[i], column);
}

static void print_line(struct pen *pen)
{
	print_fields(pen, "v", 0);
	for (size_t i = 0; i < pen->layout->tree->nr_columns; i++)
		print_fields(pen, COUNT_FIELDS, i);
	print_fields(pen, pen->layout->of_2003 ? NAME_FIELDS_2003 : NAME_FIELDS,
		     0);
	putchar('\n');
}

void layout_print_titles(const struct layout *layout)
{
	struct pen pen = { .layout = layout };

	print_line(&pen);
}

static void print_row(const struct layout *layout, const struct layout_row *row,
		      uint64_t *sums)
{
	struct pen pen = { layout, row, sums, row->indent };

	for (size_t i = 0; i < layout->tree->nr_columns; i++)
		sums[i] += row->counts[i];
	print_line(&pen);
}

static void print_details(const struct layout *layout,
			  const struct node *symbol)
{
	uint64_t *sums = xcalloc(layout->tree->nr_columns, sizeof(*sums));
	struct nodes addresses = symbol->children;
	struct layout_row row = {
		.symbol = symbol,
		.totals = layout->global_percent ? layout->tree->root->counts :
						   symbol->counts,
		.indent = layout->of_2003 ? 1 : 2,
	};

	nodes_sort(&addresses, compare_node_offsets);
	for (size_t i = 0; i < addresses.nr; i++) {
		row.address = addresses.at[i];
		row.counts = row.address->counts;
		print_row(layout, &row, sums);
	}
	free(sums);
}

void layout_print(struct layout *layout, const struct layout_row *given)
{
	struct layout_row row = *given;

	if (!row.counts)
		row.counts = row.symbol->counts;
	if (!row.totals)
		row.totals = layout->tree->root->counts;
	print_row(layout, &row, layout->sums);
	if (layout->details)
		print_details(layout, row.symbol);
}
