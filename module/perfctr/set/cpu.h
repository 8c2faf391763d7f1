/* SPDX-License-Identifier: GPL-2.0 */
/* Which sets each CPU is counting for. */
#ifndef _NMIPROF_PERFCTR_CPU_H
#define _NMIPROF_PERFCTR_CPU_H

#include "perfctr/set/set.h"

#define NP_MAX_MACHINE_SETS 16

/* These act on this CPU. */

/* @change runs with interrupts off, and may change the counters in any way. */
void np_cpu_while_paused(void (*change)(void *), void *data);
/* The machine's sets count here unless @online is NULL. */
void np_cpu_set_online(void *online);
/* Takes in a change to the sets of the current task.  Interrupts are off. */
void np_cpu_refresh(void);

/* Tracepoint work, also with interrupts off. */
void np_cpu_switch(void *data, bool preempt, struct task_struct *prev,
		   struct task_struct *next, unsigned int prev_state);
void np_cpu_exit(void);
void np_cpu_migrate(struct task_struct *task, int to);

/* These sleep. */

/* Takes, or gives back if it has one, a place for a set of the machine. */
int np_cpus_reserve(struct np_set *set, struct np_error *why);
void np_cpus_unreserve(struct np_set *set);
/* Each returns once every CPU has taken in the change. */
void np_cpus_start(struct np_set *set);
void np_cpus_stop(struct np_set *set);
/* The CPUs that are counting for @set take in a change of its turn. */
void np_cpus_refresh(struct np_set *set);
/* Brings the counts of @set, or of all sets if it is NULL, up to date. */
void np_cpus_fold(struct np_set *set);

#endif
