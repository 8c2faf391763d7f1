/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts events for a command, for running tasks or for the machine.  Knows
 * nothing of options or of layout.  Dies, with the reason, of any error.
 */
#ifndef NMIPROF_OPCTL_COUNT_ENGINE_H
#define NMIPROF_OPCTL_COUNT_ENGINE_H

#include <sys/types.h>

#include "opctl/count/result.h"

struct sysfs_event;

/* What each row of a result stands for.  All but the first need privilege. */
enum count_split {
	COUNT_TOTAL_ONLY,
	COUNT_BY_CPU,
	COUNT_BY_PACKAGE,
	COUNT_BY_PROCESS,
	COUNT_BY_THREAD,
};

/**
 * struct count_request - what to count
 * @events: in the module's spelling; see event_translate()
 * @of_package: for an event that a package's CPUs share, what it stands for.  It is
 *	counted on all packages, and allows no @split but by package
 * @nr_optional: so many of the last may be left out, with a warning, if they
 *	cannot be counted
 * @turns: let the events take turns if they do not fit at once
 * @groups: each has a bit for some events that must then have the same turns
 * @source: "pmu" or "perf", or NULL for the first that works
 * @machine: count on all CPUs
 * @cpus: or then on this list of them
 * @pids: else count these processes, with their threads and descendants
 * @threads: @pids are single threads
 * @no_inherit: leave descendants out
 * @argv: a command to run, or NULL.  It is what is counted, unless one of the
 *	above is; either way counting ends with it
 * @function: count only inside this SYMBOL or SYMBOL@FILE, or NULL
 * @interval_ms: how often to call @on_interval, or 0
 * @on_interval: gets the counts since its last call, and at the end the rest.
 *	Returns false to stop counting
 */
struct count_request {
	char *events[NMIPROF_MAX_EVENTS];
	struct sysfs_event *of_package[NMIPROF_MAX_EVENTS];
	size_t nr_events;
	size_t nr_optional;
	bool turns;
	uint32_t groups[NMIPROF_MAX_EVENTS];
	size_t nr_groups;
	const char *source;
	bool machine;
	const char *cpus;
	pid_t *pids;
	size_t nr_pids;
	bool threads;
	bool no_inherit;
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
