/* SPDX-License-Identifier: GPL-2.0 */
/* What opctl report is asked for. */
#ifndef NMIPROF_OPCTL_REPORT_OPTIONS_H
#define NMIPROF_OPCTL_REPORT_OPTIONS_H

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
	COLUMN_IMAGE,
	COLUMN_OFFSET,
	COLUMN_LINE,
	COLUMN_SYMBOL,
	NR_COLUMNS
};

#define SHOW(name) (1U << COLUMN_##name)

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

/* False if there is no more to do. */
bool report_parse_options(struct report *report, int argc, char **argv);

#endif
