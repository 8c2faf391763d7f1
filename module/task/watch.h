/* SPDX-License-Identifier: GPL-2.0 */
/* Tells any number of watchers what the scheduler does, by one set of hooks. */
#ifndef _NMIPROF_TASK_WATCH_H
#define _NMIPROF_TASK_WATCH_H

#include <linux/sched.h>

#include "core/error.h"

/**
 * struct np_watcher - all its callbacks run with interrupts off
 * @switching: @next is about to replace current.  The run queue is locked
 * @changed: current has executed a program
 * @woken: optional; @task has become runnable.  Its run queue is locked
 * @node: private
 */
struct np_watcher {
	void (*switching)(struct np_watcher *watcher, struct task_struct *next,
			  bool preempt);
	void (*changed)(struct np_watcher *watcher);
	void (*woken)(struct np_watcher *watcher, struct task_struct *task,
		      bool is_new);
	struct list_head node;
};

int np_watcher_add(struct np_watcher *watcher, struct np_error *why);
/* On return no callback is running, and none will. */
void np_watcher_remove(struct np_watcher *watcher);

/* Before the module's text goes. */
void np_watchers_exit(void);

#endif
