/* SPDX-License-Identifier: GPL-2.0 */
/* Tells any number of watchers what the scheduler does. */
#ifndef _NMIPROF_TASK_WATCH_H
#define _NMIPROF_TASK_WATCH_H

#include <linux/sched.h>

#include "core/error.h"
#include "task/hooks.h"

/**
 * struct np_watcher - all its callbacks run with interrupts off
 * @data: what they are given
 * @switching: @next is about to replace current.  The run queue is locked
 * @changed: current has executed a program
 * @woken: optional; @task has become runnable.  Its run queue is locked
 * @born: the same, for a new task.  It is needed if @woken is
 * @hooks: private, like the rest
 * @node: in the list for @changed
 *
 * All but @changed are the tracepoints' own probes, so that the scheduler calls
 * a lone watcher directly.
 */
struct np_watcher {
	void *data;
	void (*switching)(void *data, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state);
	void (*changed)(void *data);
	void (*woken)(void *data, struct task_struct *task);
	void (*born)(void *data, struct task_struct *task);

	struct np_hook hooks[3];
	struct list_head node;
};

int np_watcher_add(struct np_watcher *watcher, struct np_error *why);
/* On return no callback is running, and none will. */
void np_watcher_remove(struct np_watcher *watcher);

/* Before the module's text goes. */
void np_watchers_exit(void);

#endif
