/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a session's samplers only while its targets do. */
#ifndef _NMIPROF_FOLLOWER_H
#define _NMIPROF_FOLLOWER_H

#include "record/waits.h"
#include "task/watch.h"

struct np_follower_cpu;

/**
 * struct np_follower - set the first four, and zero the rest
 * @targets: the session's
 * @events: all but software events are gated if @targets are not all tasks
 * @nr_events: how many
 * @waits: is told of the targets too; or NULL
 * @watcher: private, like the rest
 * @cpu: NULL unless it has been started
 * @recheck: looks for tasks that have become targets as they ran
 */
struct np_follower {
	const struct np_targets *targets;
	struct np_sampled_event *events;
	unsigned int nr_events;
	struct np_waits *waits;

	struct np_watcher watcher;
	struct np_follower_cpu __percpu *cpu;
	struct delayed_work recheck;
};

/* Without tracepoints every task is interrupted, and the others are ignored. */
static inline bool np_samplers_are_gated(const struct np_targets *targets)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && !np_targets_all_tasks(targets);
}

/* Each does nothing if that is so already, or if there is nothing to follow. */
int np_follower_start(struct np_follower *follower, struct np_error *why);
void np_follower_stop(struct np_follower *follower);

#endif
