/* SPDX-License-Identifier: GPL-2.0 */
/* Whom a session samples, and whether they are still there. */
#ifndef NMIPROF_LIB_CLIENT_TARGETS_H
#define NMIPROF_LIB_CLIENT_TARGETS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "uapi/stream.h"

struct task_list {
	pid_t numbers[NP_STREAM_MAX_TARGETS];
	unsigned int nr;
};

/* Zeroed, it is the whole machine. */
struct targets {
	/* With the children that they have from now on, or with all @descendants. */
	struct task_list processes;
	bool descendants;
	struct task_list threads;
	/* The commands that we run from now on, and all that they start. */
	bool own_commands;

	/* Each that is set narrows the above, or else the machine. */
	const char *user; /* a name or a number */
	const char *cgroup; /* a path, from the cgroup root */
	const char *cpus; /* such as "0,2-3" */
};

/* Descriptors that tell when the listed tasks have exited. */
struct target_watch {
	int processes[NP_STREAM_MAX_TARGETS], threads[NP_STREAM_MAX_TARGETS];
	unsigned int nr_processes, nr_threads;
};

static inline bool targets_list_tasks(const struct targets *targets)
{
	return targets->processes.nr || targets->threads.nr;
}

static inline bool targets_are_given(const struct targets *targets)
{
	return targets_list_tasks(targets) || targets->user ||
	       targets->cgroup || targets->cpus;
}

/* The module's settings for them.  Dies of a user that does not exist. */
void targets_put_settings(FILE *out, const struct targets *targets);

/* For a heading, to be freed; "" unless targets_are_given(). */
char *targets_describe(const struct targets *targets);

/* Says so if a listed process has children that are left out. */
void targets_warn_of_children(const struct targets *targets);

/* Dies if a listed task does not exist. */
void target_watch_open(struct target_watch *watch,
		       const struct targets *targets);
void target_watch_close(struct target_watch *watch);

/* To poll for input: a process that is left, or -1. */
int target_watch_fd(const struct target_watch *watch);

/* There were listed tasks, and all of them have exited. */
bool target_watch_is_over(const struct target_watch *watch);

#endif
