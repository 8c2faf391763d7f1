/* SPDX-License-Identifier: GPL-2.0 */
/* Which sets count which tasks. */
#ifndef _NMIPROF_PERFCTR_TRACKED_TASK_H
#define _NMIPROF_PERFCTR_TRACKED_TASK_H

#include "perfctr/set/set.h"

/* Sets on one task.  Users without privilege get half of them. */
#define NP_MAX_TASK_SETS 16

/* The table exists while the hooks are in place. */
int np_tracked_alloc(void);
void np_tracked_free(void);
unsigned int np_tracked_limit(void);

/*
 * Fails with EEXIST if @task is tracked, ESRCH if it is exiting, EAGAIN if its
 * self_exec_id is no longer @exec_id, EBUSY if it has too many sets, and EDQUOT
 * if the table or the user's share of it is full.
 */
int np_tracked_add(struct np_set *set, struct task_struct *task, u64 exec_id);
bool np_tracked_has(const struct np_set *set, const struct task_struct *task);
void np_tracked_clear(struct np_set *set);

/* The rest need interrupts off. */

/* Stores the sets that should count for @task now and a NULL, and returns how many. */
unsigned int np_tracked_counting(const struct task_struct *task,
				 struct np_set **sets);
/* Whether that would store just these.  It is the quicker. */
bool np_tracked_counts_for(const struct task_struct *task,
			   struct np_set *const *sets);

/*
 * What happens to the current task.  Those with a result say whether it may
 * have changed the sets that should count.
 */
void np_tracked_fork(struct task_struct *child);
bool np_tracked_exec(bool gained_privilege);
bool np_tracked_exit(void);
/* It calls or leaves the function of @set, with this stack pointer. */
bool np_tracked_enter(struct np_set *set, unsigned long stack);
bool np_tracked_leave(struct np_set *set, unsigned long stack);

#endif
