/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts events for a command, for running tasks or for the machine.  Knows
 * nothing of options or of layout.  Dies, with the reason, of any error.
 */
#ifndef NMIPROF_OPCTL_COUNT_ENGINE_H
#define NMIPROF_OPCTL_COUNT_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "uapi/perfctr.h"

/* What each row of a result stands for.  All but the first need privilege. */
enum count_split {
	COUNT_TOTAL_ONLY,
	COUNT_BY_CPU,
	COUNT_BY_PROCESS,
	COUNT_BY_THREAD,
};

/**
 * struct count_value - one event's count, never scaled
 * @coverage: the percentage of the time that it had a counter.  At 0, @count
 *	means nothing
 */
struct count_value {
	uint64_t count;
	double coverage;
};

/**
 * struct count_row - the counts of one CPU, process or thread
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
	uint64_t tsc;
	uint64_t calls;
	uint64_t uncounted_tasks;
	uint64_t nanoseconds;
	struct count_row *rows;
	size_t nr_rows;
};

/**
 * struct count_request - what to count
 * @events: in the module's spelling; see event_translate()
 * @nr_optional: so many of the last may be left out, with a warning, if they
 *	cannot be counted
 * @source: "pmu" or "perf", or NULL for the first that works
 * @machine: count on all CPUs.  For some CPUs, add up rows of COUNT_BY_CPU
 * @pids: else count these processes, with their threads and descendants
 * @threads: @pids are single threads
 * @argv: a command to run, or NULL.  It is what is counted, unless one of the
 *	above is; either way counting ends with it
 * @function: count only inside this SYMBOL or SYMBOL@FILE, or NULL
 * @interval_ms: how often to call @on_interval, or 0
 * @on_interval: gets the counts since its last call, and at the end the rest.
 *	Returns false to stop counting
 */
struct count_request {
	char *events[NMIPROF_MAX_EVENTS];
	size_t nr_events;
	size_t nr_optional;
	const char *source;
	bool machine;
	pid_t *pids;
	size_t nr_pids;
	bool threads;
	char **argv;
	const char *function;
	enum count_split split;
	unsigned int interval_ms;
	bool (*on_interval)(const struct count_result *result, void *data);
	void *data;
};

/**
 * struct count_outcome - how a run ended
 * @status: the command's wait status, or 0
 * @interrupted: by SIGINT, SIGTERM or SIGHUP
 */
struct count_outcome {
	int status;
	bool interrupted;
};

/*
 * Loads the module if need be, and counts until the command or all of the tasks
 * have ended, or a signal comes.  The caller frees @result->rows.
 */
struct count_outcome count_run(const struct count_request *request,
			       struct count_result *result);

#endif
