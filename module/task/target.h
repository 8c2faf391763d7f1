/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks, on which CPUs, a session samples. */
#ifndef _NMIPROF_TASK_TARGET_H
#define _NMIPROF_TASK_TARGET_H

#include <linux/cpumask.h>
#include <linux/sched.h>
#include <linux/uidgid.h>

#include "core/error.h"
#include "task/numbers.h"
#include "uapi/stream.h"

/* What listing a task brings in. */
enum np_relation {
	NP_ITS_THREAD,
	NP_ITS_PROCESS,
	/* The children that it has from now on, and all that they start. */
	NP_ITS_NEW_CHILDREN,
	/* The same, each child from its exec on. */
	NP_ITS_COMMANDS,
	NP_ITS_DESCENDANTS,
	NR_NP_RELATIONS
};

/* Task numbers in the namespace of whoever wrote them. */
struct np_pid_list {
	unsigned int nr;
	pid_t pids[NP_STREAM_MAX_TARGETS];
};

/**
 * struct np_target_request - zeroed, it asks for everything
 * @lists: a task that any of them brings in; any task if all are empty
 * @user: and only if it runs as this user: a number
 * @cgroup: and only if it is in or under this one: a path
 * @cpus: and only on these: a list such as "0,2-3"
 */
struct np_target_request {
	struct np_pid_list lists[NR_NP_RELATIONS];
	const char *user;
	const char *cgroup;
	const char *cpus;
};

struct np_listed_task;

/**
 * struct np_targets - the answer to "is this task a target?"
 * @listed: the tasks of the lists
 * @nr_listed: how many
 * @relations: a bit for each list that is not empty
 * @opened_ns: children that are younger are new
 * @uid: invalid for any user
 * @cgroup: NULL for any
 * @tracer: if set, only what these credentials could ptrace
 * @cpus: the CPUs
 * @viewer: holds the PID namespace that all numbers are in
 */
struct np_targets {
	struct np_listed_task *listed;
	unsigned int nr_listed;
	unsigned int relations;
	u64 opened_ns;
	kuid_t uid;
	struct cgroup *cgroup;
	const struct cred *tracer;
	cpumask_var_t cpus;
	struct pid *viewer;
};

/*
 * @user_file is NULL for the privileged.  Else there must be lists, of tasks
 * that its opener could ptrace.
 */
int np_targets_open(struct np_targets *targets,
		    const struct np_target_request *request,
		    const struct file *user_file, struct np_error *why);
void np_targets_close(struct np_targets *targets);

/* Whether a running task can cease to be one, or become one, with no exec. */
static inline bool np_targets_may_change(const struct np_targets *targets)
{
	return uid_valid(targets->uid) || targets->cgroup || targets->tracer;
}

static inline bool np_targets_all_tasks(const struct np_targets *targets)
{
	return !targets->relations && !np_targets_may_change(targets);
}

/* NMI context.  @task is current, or about to be. */
bool np_is_target(const struct np_targets *targets, struct task_struct *task);
/* The same for any task, in process context. */
bool np_other_is_target(const struct np_targets *targets,
			struct task_struct *task);

/* Is told, with interrupts off, whether the task that is to run is a target. */
typedef void np_verdict_fn(void *listener, struct task_struct *task,
			   bool is_target);

/* NMI context, under RCU. */
void np_target_numbers(const struct np_targets *targets,
		       struct task_struct *task,
		       struct np_task_numbers *numbers);

#endif
