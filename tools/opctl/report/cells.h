/* SPDX-License-Identifier: GPL-2.0 */
/* The texts that a report's tables and trees are made of. */
#ifndef NMIPROF_OPCTL_REPORT_CELLS_H
#define NMIPROF_OPCTL_REPORT_CELLS_H

#include "opctl/report/request.h"

#define CELL_SIZE 32

/* A longer text does not widen its column. */
#define WIDEST_COLUMN 32

/* Not yet escaped. */
const char *cell(const struct report *report, const struct row *row,
		 enum column column, char buffer[CELL_SIZE]);

/* May cut stacks have hidden more of a share than its margin allows for? */
bool is_undercount(uint64_t samples, uint64_t hidden, uint64_t all);

struct share_text {
	char text[CELL_SIZE];
};

/* "12.50%", or ">=12.50%". */
struct share_text share_text(double share, bool at_least);

#endif
