// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "task/hooks.h"
#include "task/watch.h"

/* The mutex is for changing the list, which is read with interrupts off. */
static DEFINE_MUTEX(watch_lock);
static LIST_HEAD(watchers);
static bool was_hooked;

#define for_each_watcher(watcher) \
	list_for_each_entry_rcu(watcher, &watchers, node, irqs_disabled())

static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	struct np_watcher *watcher;

	for_each_watcher(watcher)
		watcher->switching(watcher, next, preempt);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct np_watcher *watcher;
	unsigned long flags;

	local_irq_save(flags);
	for_each_watcher(watcher)
		watcher->changed(watcher);
	local_irq_restore(flags);
}

static __always_inline void tell_woken(struct task_struct *task, bool is_new)
{
	struct np_watcher *watcher;

	for_each_watcher(watcher)
		if (watcher->woken)
			watcher->woken(watcher, task, is_new);
}

static void on_wakeup(void *data, struct task_struct *task)
{
	tell_woken(task, false);
}

static void on_wakeup_new(void *data, struct task_struct *task)
{
	tell_woken(task, true);
}

struct hook_set {
	struct np_hook hooks[2];
	unsigned int nr_users;
};

static struct hook_set for_all = {
	{ { "sched_switch", on_switch }, { "sched_process_exec", on_exec } },
};

static struct hook_set for_waits = {
	{ { "sched_wakeup", on_wakeup },
	  { "sched_wakeup_new", on_wakeup_new } },
};

static int get_hooks(struct hook_set *set, struct np_error *why)
{
	int err = set->nr_users ?
			  0 :
			  np_hooks_register(set->hooks, ARRAY_SIZE(set->hooks),
					    why);

	was_hooked = true;
	set->nr_users += !err;
	return err;
}

static void put_hooks(struct hook_set *set)
{
	if (!--set->nr_users)
		np_hooks_unregister(set->hooks, ARRAY_SIZE(set->hooks));
}

int np_watcher_add(struct np_watcher *watcher, struct np_error *why)
{
	int err;

	mutex_lock(&watch_lock);
	err = get_hooks(&for_all, why);
	if (!err && watcher->woken) {
		err = get_hooks(&for_waits, why);
		if (err)
			put_hooks(&for_all);
	}
	if (!err)
		list_add_tail_rcu(&watcher->node, &watchers);
	mutex_unlock(&watch_lock);
	return err;
}

void np_watcher_remove(struct np_watcher *watcher)
{
	mutex_lock(&watch_lock);
	list_del_rcu(&watcher->node);
	if (watcher->woken)
		put_hooks(&for_waits);
	put_hooks(&for_all);
	mutex_unlock(&watch_lock);
	/* A CPU that has taken an interrupt since has left the list. */
	kick_all_cpus_sync();
}

void np_watchers_exit(void)
{
	if (was_hooked)
		tracepoint_synchronize_unregister();
}
