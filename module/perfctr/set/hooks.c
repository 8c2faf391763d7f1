// SPDX-License-Identifier: GPL-2.0
/* Follows tasks through switch, migration, fork, exec and exit. */
#include <linux/binfmts.h>
#include <linux/mutex.h>
#include <linux/tracepoint.h>

#include "compat/task.h"
#include "perfctr/set/cpu.h"
#include "perfctr/set/hooks.h"
#include "perfctr/set/tracked_task.h"
#include "task/hooks.h"

static DEFINE_MUTEX(hook_lock);
static unsigned int nr_users;

/* The scheduler has interrupts off for this one, as for a switch. */
static void on_migrate(void *data, struct task_struct *task, int to)
{
	if (task_cpu(task) != to)
		np_cpu_migrate(task, to);
}

/* Unlike sched_process_fork, task_newtask also sees io_uring's threads. */
static void on_fork(void *data, struct task_struct *child,
		    np_clone_flags_t clone_flags)
{
	unsigned long flags;

	local_irq_save(flags);
	np_tracked_fork(child);
	local_irq_restore(flags);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	bool gained_privilege = bprm->secureexec || !np_current_dumpable();
	unsigned long flags;

	local_irq_save(flags);
	if (np_tracked_exec(gained_privilege))
		np_cpu_refresh();
	local_irq_restore(flags);
}

static void on_exit(void *data, NP_EXIT_PROBE_PARAMETERS)
{
	unsigned long flags;

	local_irq_save(flags);
	np_cpu_exit();
	if (np_tracked_exit())
		np_cpu_refresh();
	local_irq_restore(flags);
}

static struct np_hook hooks[] = {
	{ "sched_switch", np_cpu_switch }, { "sched_migrate_task", on_migrate },
	{ "task_newtask", on_fork },	   { "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
};

static int hook_all(struct np_error *why)
{
	int err;

	if (np_tracked_alloc())
		return np_fail(why, -ENOMEM, "out of memory");
	err = np_hooks_register(hooks, ARRAY_SIZE(hooks), why);
	if (err)
		np_tracked_free();
	return err;
}

int np_hooks_get(struct np_error *why)
{
	int err = 0;

	mutex_lock(&hook_lock);
	if (!nr_users)
		err = hook_all(why);
	if (!err)
		nr_users++;
	mutex_unlock(&hook_lock);
	return err;
}

void np_hooks_put(void)
{
	mutex_lock(&hook_lock);
	if (!--nr_users) {
		np_hooks_unregister(hooks, ARRAY_SIZE(hooks));
		tracepoint_synchronize_unregister();
		np_tracked_free();
	}
	mutex_unlock(&hook_lock);
}
