/* SPDX-License-Identifier: GPL-2.0 */
/* Ranks processes, threads, commands, cgroups, CPUs or packages by the first event. */
#ifndef NMIPROF_OPCTL_COUNT_RANK_H
#define NMIPROF_OPCTL_COUNT_RANK_H

#include <stdio.h>

#include "opctl/count/result.h"

enum count_sort {
	SORT_NOTHING,
	SORT_PID,
	SORT_TID,
	SORT_COMM,
	SORT_CGROUP,
	SORT_CPU,
	SORT_PACKAGE,
};

static inline bool is_sort_by_place(enum count_sort sort)
{
	return sort == SORT_CPU || sort == SORT_PACKAGE;
}

struct cgroup_name;

/* @heading names the columns that ranking_print_name() prints. */
struct ranking {
	enum count_sort sort;
	const char *heading;
	struct count_row *rows;
	size_t nr_rows;
	struct cgroup_name *cgroups;
	size_t nr_cgroups;
};

/* Leaves out tasks that counted nothing. */
void ranking_make(struct ranking *ranking, const struct count_result *result,
		  enum count_sort sort);
void ranking_print_name(const struct ranking *ranking, size_t rank,
			const char *separator, FILE *out);
void ranking_free(struct ranking *ranking);

#endif
