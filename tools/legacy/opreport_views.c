// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "legacy/legacy.h"
#include "legacy/opreport.h"

#define TITLE_WIDTH 17
#define RULE_WIDTH 79

static void print_rule(size_t width)
{
	while (width--)
		putchar('-');
	putchar('\n');
}

static void print_column_title(struct report_tree *tree, size_t column)
{
	struct shown_event event =
		report_tree_event(tree, tree->columns[column].event);
	char *title = tree->axis ? xasprintf("%s:%d", tree->axis,
					     tree->columns[column].id) :
				   xasprintf("%s:%" PRIu64, escape(event.name),
					     event.count);

	if (strlen(title) > TITLE_WIDTH)
		printf("%.*s...|", TITLE_WIDTH - 3, title);
	else
		printf("%*s|", TITLE_WIDTH, title);
	free(title);
}

static void print_image_titles(const struct opreport *report,
			       const char *indent)
{
	struct report_tree *tree = report->layout.tree;

	if (report->no_header)
		return;
	fputs(indent, stdout);
	for (size_t i = 0; i < tree->nr_columns; i++)
		print_column_title(tree, i);
	printf("\n%s", indent);
	for (size_t i = 0; i < tree->nr_columns; i++)
		fputs("  samples|      %|", stdout);
	printf("\n%s", indent);
	print_rule((TITLE_WIDTH + 1) * tree->nr_columns);
}

static void print_image(const struct opreport *report, const struct node *image,
			const struct node *whole, const char *indent)
{
	char text[PERCENT_SIZE];

	fputs(indent, stdout);
	for (size_t i = 0; i < image->tree->nr_columns; i++)
		printf("%9" PRIu64 " %s ", image->counts[i],
		       format_percent(text, percent_of(image->counts[i],
						       whole->counts[i])));
	puts(escape(report->long_names ? image->name : basename(image->name)));
}

static struct node *nth(const struct opreport *report, const struct nodes *list,
			size_t i)
{
	return list->at[report->reverse ? list->nr - 1 - i : i];
}

static void print_dependents(const struct opreport *report,
			     struct node *application)
{
	struct nodes *images = &application->children;
	const struct node *whole = report->layout.global_percent ?
					   application->parent :
					   application;

	if (images->nr == 1 && images->at[0]->name == application->name)
		return;
	nodes_sort(images, compare_node_counts);
	print_image_titles(report, "\t");
	for (size_t i = 0; i < images->nr; i++)
		if (node_reaches(nth(report, images, i), whole,
				 report->threshold))
			print_image(report, nth(report, images, i), whole,
				    "\t");
}

void opreport_images(struct opreport *report)
{
	struct node *root = report->layout.tree->root;

	nodes_sort(&root->children, compare_node_counts);
	print_image_titles(report, "");
	for (size_t i = 0; i < root->children.nr; i++) {
		struct node *application = nth(report, &root->children, i);

		if (!node_reaches(application, root, report->threshold))
			continue;
		print_image(report, application, root, "");
		print_dependents(report, application);
	}
}

static int compare_lines(const struct node *a, const struct node *b)
{
	struct source_place here = node_line(a), there = node_line(b);

	if (!here.file || !there.file)
		return !here.file - !there.file;
	if (here.file != there.file)
		return strcmp(here.file, there.file);
	return COMPARE(here.line, there.line);
}

/* One that is only in the earlier of two profiles now has no samples. */
static uint64_t samples_now(const struct opreport *report,
			    const struct node *symbol)
{
	return symbol->tree == report->layout.tree ? symbol->counts[0] : 0;
}

static int compare_by(const struct opreport *report, enum order order,
		      const struct node *a, const struct node *b)
{
	switch (order) {
	case ORDER_SAMPLE:
		return COMPARE(samples_now(report, b), samples_now(report, a));
	case ORDER_IMAGE:
		return strcmp(symbol_image(a), symbol_image(b));
	case ORDER_APP_NAME:
		return strcmp(symbol_application(a), symbol_application(b));
	case ORDER_SYMBOL:
		return strcmp(a->name, b->name);
	case ORDER_DEBUG:
		return compare_lines(a, b);
	default:
		return COMPARE(node_address(a), node_address(b));
	}
}

static int compare_symbols(const void *left, const void *right, void *arg)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;
	const struct opreport *report = arg;
	int result = 0;

	for (size_t i = 0; !result && i < report->nr_orders; i++)
		result = compare_by(report, report->orders[i], a, b);
	for (enum order order = 0; !result && order <= ORDER_SYMBOL; order++)
		result = compare_by(report, order, a, b);
	if (!result)
		result = COMPARE(a->offset, b->offset);
	return report->reverse ? -result : result;
}

/* Sorts the symbols, and has their images named if they are not all one. */
static void begin_symbols(struct opreport *report, struct nodes *symbols)
{
	struct layout *layout = &report->layout;

	qsort_r(symbols->at, symbols->nr, sizeof(*symbols->at), compare_symbols,
		report);
	for (size_t i = 0; i < symbols->nr; i++) {
		const char *application = symbol_application(symbols->at[i]);

		if (strcmp(application, symbol_image(symbols->at[i])) != 0)
			layout_add_fields(layout,
					  report->long_names ? "i" : "I");
		if (strcmp(application, symbol_application(*symbols->at)) != 0)
			layout_add_fields(layout,
					  report->long_names ? "e" : "E");
	}
	layout_begin(layout, symbols);
	if (!report->no_header)
		layout_print_titles(layout);
}

void opreport_symbols(struct opreport *report)
{
	struct report_tree *tree = report->layout.tree;

	begin_symbols(report, &tree->symbols);
	for (size_t i = 0; i < tree->symbols.nr; i++) {
		struct layout_row row = { .symbol = tree->symbols.at[i] };

		if (node_reaches(row.symbol, tree->root, report->threshold))
			layout_print(&report->layout, &row);
	}
}

static void print_arcs(struct opreport *report, struct nodes *arcs,
		       const struct node *self, bool ascending)
{
	size_t nr_columns = report->layout.tree->nr_columns;
	uint64_t *totals = xcalloc(nr_columns, sizeof(*totals));

	nodes_sort(arcs, compare_node_counts);
	for (size_t i = 0; i < arcs->nr; i++)
		for (size_t c = 0; c < nr_columns; c++)
			totals[c] += arcs->at[i]->counts[c];
	for (size_t i = 0; i < arcs->nr; i++) {
		const struct node *arc =
			arcs->at[ascending ? arcs->nr - 1 - i : i];
		struct layout_row row = {
			.symbol = arc == self ? self : arc->other,
			.counts = arc->counts,
			.totals = totals,
			.suffix = arc == self ? " [self]" : NULL,
			.indent = 2,
		};

		layout_print(&report->layout, &row);
	}
	free(totals);
}

void opreport_call_graph(struct opreport *report)
{
	struct report_tree *tree = report->layout.tree;

	/* gprof2dot parts the names at two spaces. */
	report->layout.gap = 2;
	begin_symbols(report, &tree->symbols);
	print_rule(RULE_WIDTH);
	for (size_t i = 0; i < tree->symbols.nr; i++) {
		struct node *symbol = tree->symbols.at[i];
		struct layout_row row = { .symbol = symbol };

		if (!node_reaches(symbol, tree->root, report->threshold))
			continue;
		print_arcs(report, &symbol->callers, NULL, true);
		layout_print(&report->layout, &row);
		symbol->other = symbol;
		*ARRAY_APPEND(symbol->callees.at, symbol->callees.nr) = symbol;
		print_arcs(report, &symbol->callees, symbol, false);
		print_rule(RULE_WIDTH);
	}
}

/* By names alone, so that two builds in two directories compare. */
static int compare_names(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left;
	const struct node *b = *(struct node *const *)right;
	int result = strcmp(a->name, b->name);

	if (!result)
		result = strcmp(basename(symbol_image(a)),
				basename(symbol_image(b)));
	if (!result)
		result = strcmp(basename(symbol_application(a)),
				basename(symbol_application(b)));
	return result;
}

/* Sets ->other in those of @now that were there before, and adds the rest. */
static void pair_symbols(struct nodes *now, struct nodes *before)
{
	size_t known = now->nr, i = 0;

	nodes_sort(now, compare_names);
	nodes_sort(before, compare_names);
	for (size_t b = 0; b < before->nr; b++) {
		while (i < known &&
		       compare_names(&now->at[i], &before->at[b]) < 0)
			i++;
		if (i < known && !compare_names(&now->at[i], &before->at[b]))
			now->at[i++]->other = before->at[b];
		else
			*ARRAY_APPEND(now->at, now->nr) = before->at[b];
	}
}

static double share(const struct node *symbol)
{
	return percent_of(symbol->counts[0], symbol->tree->root->counts[0]);
}

void opreport_difference(struct opreport *report, struct report_tree *before)
{
	static const uint64_t none;
	struct report_tree *tree = report->layout.tree;

	if (tree->nr_columns > 1 || before->nr_columns > 1)
		die("a differential profile takes one column a side; use event: or --merge");
	pair_symbols(&tree->symbols, &before->symbols);
	layout_add_fields(&report->layout, "D");
	begin_symbols(report, &tree->symbols);
	for (size_t i = 0; i < tree->symbols.nr; i++) {
		const struct node *symbol = tree->symbols.at[i];
		struct layout_row row = { .symbol = symbol,
					  .difference = "+++" };
		char text[PERCENT_SIZE], sign[PERCENT_SIZE + 1];

		if (symbol->tree == before) {
			row.counts = &none;
			row.difference = "---";
		} else if (symbol->other) {
			double was = share(symbol->other);
			double change = 100 * (share(symbol) - was) / was;

			if (fabs(change) < report->threshold)
				continue;
			format_percent(text, change);
			snprintf(sign, sizeof(sign), "+%s",
				 text + strspn(text, " "));
			row.difference = change > 0 ? sign : text;
		}
		layout_print(&report->layout, &row);
	}
}
