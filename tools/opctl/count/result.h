/* SPDX-License-Identifier: GPL-2.0 */
/* Sums and differences of results. */
#ifndef NMIPROF_OPCTL_COUNT_RESULT_H
#define NMIPROF_OPCTL_COUNT_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/perfctr.h"

/**
 * struct count_value - one event's count, never scaled
 * @coverage: the percentage of the time that it had a counter.  At 0, @count
 *	means nothing
 * @covered: exactly how much of @time that was
 * @time: in any unit; 0 unless the event takes turns, or is a package's
 */
struct count_value {
	uint64_t count;
	double coverage;
	uint64_t covered;
	uint64_t time;
};

#define FULL_COVERAGE 100.0

/* Works the coverage out. */
struct count_value value_over(uint64_t count, uint64_t covered, uint64_t time);
void value_add(struct count_value *sum, struct count_value value);

static inline bool value_is_estimated(struct count_value value)
{
	return value.covered && value.covered < value.time;
}

/* The count, with the time that was missed taken to be like the rest. */
static inline double value_estimate(struct count_value value)
{
	if (!value_is_estimated(value))
		return (double)value.count;
	return (double)value.count * (double)value.time / (double)value.covered;
}

/**
 * struct count_row - the counts of one CPU, package, process or thread
 * @id: its number.  A task has a row for each name and cgroup that it ran with;
 *	0 is the idle task, and -1 the tasks for which there was no room
 * @cgroup: the inode number of its directory in the cgroup2 file system
 */
struct count_row {
	int id;
	uint64_t cgroup;
	char comm[16];
	struct count_value values[NMIPROF_MAX_EVENTS];
};

/**
 * struct count_result - the counts over some stretch of time
 * @nr_events: of the request's events, how many were counted
 * @total: in the order of the request's events
 * @from_tsc: for cycles on a machine without counters: the TSC stood in
 * @in_turns: there were more events than counters
 * @tsc: ticks of the TSC while the tasks were on a CPU
 * @calls: to the request's function, recursive ones left out
 * @uncounted_tasks: tasks that were over a limit, or not ours to count
 * @nanoseconds: the length of the stretch
 * @rows: in no order
 */
struct count_result {
	size_t nr_events;
	struct count_value total[NMIPROF_MAX_EVENTS];
	bool from_tsc[NMIPROF_MAX_EVENTS];
	bool in_turns;
	uint64_t tsc;
	uint64_t calls;
	uint64_t uncounted_tasks;
	uint64_t nanoseconds;
	struct count_row *rows;
	size_t nr_rows;
};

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
