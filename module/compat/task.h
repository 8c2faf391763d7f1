/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels in tasks and their tracepoints. */
#ifndef _NMIPROF_COMPAT_TASK_H
#define _NMIPROF_COMPAT_TASK_H

#include <linux/cgroup.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>

#include "features.h"

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/* A probe's type must be the tracepoint's own, for control-flow integrity. */
#ifdef HAVE_EXIT_PROBE_GROUP_DEAD
#define NP_EXIT_PROBE_PARAMETERS struct task_struct *task, bool group_dead
#else
#define NP_EXIT_PROBE_PARAMETERS struct task_struct *task
#endif

#ifdef HAVE_U64_CLONE_FLAGS
#define np_clone_flags_t u64
#else
#define np_clone_flags_t unsigned long
#endif

/* 32-bit ARM does not export its answer, which is yes with a second CPU. */
static inline bool np_irq_work_has_interrupt(void)
{
#ifdef CONFIG_SMP_ON_UP
	return num_possible_cpus() > 1;
#else
	return arch_irq_work_has_interrupt();
#endif
}

/*
 * Whether the task's own user may still trace it.  Needs RCU, and a task that is
 * current or about to be.  7.x moved this off the mm.
 */
static inline bool np_task_dumpable(struct task_struct *task)
{
	if (!task->mm)
		return false;
#ifdef HAVE_EXEC_STATE
	return rcu_dereference(task->exec_state)->dumpable ==
	       TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(task->mm) == SUID_DUMP_USER;
#endif
}

static inline bool np_current_dumpable(void)
{
	bool dumpable;

	rcu_read_lock();
	dumpable = np_task_dumpable(current);
	rcu_read_unlock();
	return dumpable;
}

#endif
