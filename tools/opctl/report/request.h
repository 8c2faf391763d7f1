/* SPDX-License-Identifier: GPL-2.0 */
/* What opctl report is asked for. */
#ifndef NMIPROF_OPCTL_REPORT_REQUEST_H
#define NMIPROF_OPCTL_REPORT_REQUEST_H

#include "lib/analysis/aggregate.h"
#include "lib/symbols/line_names.h"
#include "opctl/input.h"

enum column {
	COLUMN_TIME,
	COLUMN_STATE,
	COLUMN_CONTAINER,
	COLUMN_CGROUP,
	COLUMN_CPU,
	COLUMN_PID,
	COLUMN_TID,
	COLUMN_COMM,
	COLUMN_EXE,
	COLUMN_COMMAND,
	COLUMN_IMAGE,
	COLUMN_OFFSET,
	COLUMN_LINE,
	COLUMN_SYMBOL,
	NR_COLUMNS
};

#define SHOW(name) (1U << COLUMN_##name)

enum tree_direction {
	NO_TREE,
	TREE_DOWN,
	TREE_UP,
};

struct report {
	struct input input;
	struct profile *profile;
	struct query query;
	struct line_names lines;
	const char *output;
	const char *focus;
	const char *subject;
	const char *only_images, *only_symbols;
	enum tree_direction tree;
	unsigned int columns;
	double percent_limit;
	size_t limit;
	bool by_branch;
	bool has_limit;
	bool only_named;
	bool heading_only;
	bool tsv;
	bool full_paths;
};

static inline bool report_has_only(const struct report *report)
{
	return report->only_images || report->only_symbols ||
	       report->only_named;
}

#endif
