/* SPDX-License-Identifier: GPL-2.0 */
/* The headings and the table of symbols, in the layouts of 2003 and of 2020. */
#ifndef NMIPROF_LEGACY_LAYOUT_H
#define NMIPROF_LEGACY_LAYOUT_H

#include "legacy/report_tree.h"

#define PERCENT_SIZE 24

struct layout {
	struct report_tree *tree;
	bool of_2003;
	char fields[32]; /* the letters of oprofpp -t, and D for "diff %" */
	bool details; /* under each symbol, its addresses */
	bool global_percent; /* of everything, not of the symbol */
	int gap; /* the least space after a name; 0 is taken as 1 */

	/* private: */
	int address_digits;
	uint64_t *sums;
};

/* One row.  Zeroed but for @symbol, it shows the symbol's own counts. */
struct layout_row {
	const struct node *symbol;
	const struct node *address; /* for a row of details */
	const uint64_t *counts, *totals;
	const char *difference;
	const char *suffix;
	int indent;
};

/* Seven characters wide. */
const char *format_percent(char text[PERCENT_SIZE], double percent);

/* Does any column of @node reach @threshold percent of @whole's? */
bool node_reaches(const struct node *node, const struct node *whole,
		  double threshold);

/* The CPU and the events, with @prefix before each line. */
void print_heading(struct report_tree *tree, bool of_2003, const char *prefix);

/* What the layouts have no place for: idle time, losses, a clock standing in. */
void print_notes(const struct report_tree *tree);

void layout_add_fields(struct layout *layout, const char *letters);

/* Call it before the next two, with all the symbols that will be shown. */
void layout_begin(struct layout *layout, const struct nodes *symbols);
void layout_print_titles(const struct layout *layout);

/* Prints the row, and its details. */
void layout_print(struct layout *layout, const struct layout_row *given);

#endif
