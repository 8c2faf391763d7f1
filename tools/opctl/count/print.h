/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts of opctl count. */
#ifndef NMIPROF_OPCTL_COUNT_PRINT_H
#define NMIPROF_OPCTL_COUNT_PRINT_H

#include <stdio.h>

#include "opctl/count/engine.h"
#include "opctl/count/rank.h"

/**
 * struct count_layout - how to print
 * @labels: the events as the user named them
 * @scales: what turns each count into its unit
 * @units: NULL for a plain count
 * @separator: if set, print the columns of perf stat -x, with this between them
 * @elapsed_ns: with intervals, the time up to the end of this one; else 0
 * @runs: the result is the mean of so many, or 0
 * @spread: then, each count's standard deviation as a percentage of its mean
 */
struct count_layout {
	FILE *out;
	const struct count_request *request;
	char *labels[NMIPROF_MAX_EVENTS];
	double scales[NMIPROF_MAX_EVENTS];
	char *units[NMIPROF_MAX_EVENTS];
	bool tsv;
	const char *separator;
	enum count_sort sort;
	uint64_t elapsed_ns;
	unsigned int runs;
	double spread[NMIPROF_MAX_EVENTS];
};

void count_print(const struct count_layout *layout,
		 const struct count_result *result);

#endif
