// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "task/watch.h"

/* The mutex is for changing the list, which is read with interrupts off. */
static DEFINE_MUTEX(watch_lock);
static LIST_HEAD(watchers);
static bool was_hooked;

/* This tracepoint has interrupts on, so its probe must not be given a watcher. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct np_watcher *watcher;
	unsigned long flags;

	local_irq_save(flags);
	list_for_each_entry_rcu(watcher, &watchers, node, irqs_disabled())
		watcher->changed(watcher->data);
	local_irq_restore(flags);
}

static struct np_hook exec_hook = { "sched_process_exec", on_exec };

static unsigned int nr_hooks(const struct np_watcher *watcher)
{
	return watcher->woken ? ARRAY_SIZE(watcher->hooks) : 1;
}

static int join(struct np_watcher *watcher, struct np_error *why)
{
	int err = 0;

	mutex_lock(&watch_lock);
	was_hooked = true;
	if (list_empty(&watchers))
		err = np_hooks_register(&exec_hook, 1, why);
	if (!err)
		list_add_tail_rcu(&watcher->node, &watchers);
	mutex_unlock(&watch_lock);
	return err;
}

static void leave(struct np_watcher *watcher)
{
	mutex_lock(&watch_lock);
	list_del_rcu(&watcher->node);
	if (list_empty(&watchers))
		np_hooks_unregister(&exec_hook, 1);
	mutex_unlock(&watch_lock);
	/* A CPU that has taken an interrupt since has left the callbacks. */
	kick_all_cpus_sync();
}

int np_watcher_add(struct np_watcher *watcher, struct np_error *why)
{
	struct np_hook *hooks = watcher->hooks;
	void *data = watcher->data;
	int err = join(watcher, why);

	if (err)
		return err;
	hooks[0] = (struct np_hook){ "sched_switch", watcher->switching, data };
	hooks[1] = (struct np_hook){ "sched_wakeup", watcher->woken, data };
	hooks[2] = (struct np_hook){ "sched_wakeup_new", watcher->born, data };
	err = np_hooks_register(hooks, nr_hooks(watcher), why);
	if (err)
		leave(watcher);
	return err;
}

void np_watcher_remove(struct np_watcher *watcher)
{
	np_hooks_unregister(watcher->hooks, nr_hooks(watcher));
	leave(watcher);
}

void np_watchers_exit(void)
{
	if (was_hooked)
		tracepoint_synchronize_unregister();
}
