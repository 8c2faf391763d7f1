/* SPDX-License-Identifier: GPL-2.0 */
/* Sums and differences of results. */
#ifndef NMIPROF_OPCTL_COUNT_RESULT_H
#define NMIPROF_OPCTL_COUNT_RESULT_H

#include "opctl/count/engine.h"

/* Adds the counts of a set, from the @text that it reads as; cuts that up. */
void result_add_state(struct count_result *result, char *text);

/*
 * Sorts the rows by @compare, and adds up those that it finds equal.  Of their
 * names and cgroups, those of the row with the largest first count stay.
 */
void result_merge_rows(struct count_result *result,
		       int (*compare)(const void *, const void *));

/* Tells rows apart by all that identifies them. */
int compare_row_keys(const void *left, const void *right);

/* What was counted between two results whose rows were merged by that. */
void result_subtract(struct count_result *difference,
		     const struct count_result *later,
		     const struct count_result *earlier);

#endif
