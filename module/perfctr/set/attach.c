// SPDX-License-Identifier: GPL-2.0
/*
 * The fork hook passes a set from a task to its new children, but a task may
 * fork before we reach it.  So the search is repeated until it finds nobody.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "core/access.h"
#include "perfctr/set/attach.h"
#include "perfctr/set/tracked_task.h"

/* Tasks that should be tracked and are not.  @nr may exceed @size. */
struct candidates {
	struct task_struct **tasks;
	unsigned int size;
	unsigned int nr;
	unsigned int nr_refused;
};

static int add_task(struct np_set *set, struct task_struct *task,
		    const struct file *file)
{
	bool checked = set->subject.user || set->options.signal;
	int err;

	do {
		u64 exec_id = READ_ONCE(task->self_exec_id);

		if (fatal_signal_pending(current))
			return -EINTR;
		if (checked && !np_may_trace(file, task))
			return task->flags & PF_EXITING ? -ESRCH : -EACCES;
		err = np_tracked_add(set, task, exec_id);
	} while (err == -EAGAIN);
	return err;
}

static void consider_threads(struct candidates *found, const struct np_set *set,
			     struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		if (thread->flags & PF_EXITING || np_tracked_has(set, thread))
			continue;
		if (found->nr < found->size)
			found->tasks[found->nr] = get_task_struct(thread);
		found->nr++;
	}
}

static bool has_children(struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread)
		if (!list_empty(&thread->children))
			return true;
	return false;
}

static bool descends_from(struct task_struct *task, struct task_struct *root)
{
	while (task->pid && pid_alive(task)) {
		task = rcu_dereference(task->real_parent);
		if (same_thread_group(task, root))
			return true;
	}
	return false;
}

static void search(struct candidates *found, const struct np_set *set)
{
	struct task_struct *root, *process;

	found->nr = 0;
	found->nr_refused = 0;
	rcu_read_lock();
	root = pid_task(set->subject.pid, PIDTYPE_PID);
	if (root)
		consider_threads(found, set, root);
	if (root && set->options.inherit && has_children(root))
		for_each_process(process)
			if (descends_from(process, root))
				consider_threads(found, set, process);
	rcu_read_unlock();
}

/* Returns how many it added.  Those that may not be traced are left out. */
static int add_candidates(struct np_set *set, struct candidates *found,
			  const struct file *file)
{
	int added = 0, failure = 0;

	for (unsigned int i = 0; i < min(found->nr, found->size); i++) {
		int err = failure ?: add_task(set, found->tasks[i], file);

		if (!err)
			added++;
		else if (err == -EACCES)
			found->nr_refused++;
		else if (err != -ESRCH && err != -EEXIST)
			failure = err;
		put_task_struct(found->tasks[i]);
		cond_resched();
	}
	return failure ?: added;
}

static int add_family(struct np_set *set, const struct file *file)
{
	struct candidates found = {};
	int added;

	do {
		search(&found, set);
		added = add_candidates(set, &found, file);
		if (added >= 0 && found.nr > found.size) {
			kvfree(found.tasks);
			found.size = 2 * found.nr;
			found.tasks = kvmalloc_array(found.size,
						     sizeof(*found.tasks),
						     GFP_KERNEL_ACCOUNT);
			added = found.tasks ? 1 : -ENOMEM;
		}
	} while (added > 0);

	atomic_add(found.nr_refused, &set->uncounted);
	kvfree(found.tasks);
	return added;
}

static int add_subject(struct np_set *set, const struct file *file)
{
	struct task_struct *task = get_pid_task(set->subject.pid, PIDTYPE_PID);
	int err;

	if (!task)
		return -ESRCH;
	err = add_task(set, task, file);
	if (set->subject.scope == NP_THREAD) {
		set->task = task;
		return err;
	}
	put_task_struct(task);

	/* A process lives on when its first thread has exited. */
	if (err && err != -ESRCH)
		return err;
	return add_family(set, file) ?: (np_set_ended(set) ? err : 0);
}

int np_attach(struct np_set *set, const struct file *file, struct np_error *why)
{
	int err = add_subject(set, file);

	switch (err) {
	case 0:
		return 0;
	case -ESRCH:
		return np_fail(why, err, "the task has exited");
	case -EACCES:
		return np_fail(why, err,
			       "the task is not one that you could ptrace");
	case -EBUSY:
		return np_fail(
			why, err,
			"too many sets count one task: the limit is %d, and half that without CAP_PERFMON",
			NP_MAX_TASK_SETS);
	case -EDQUOT:
		return np_fail(
			why, err,
			"too many tasks are counted: the limit is %u, and a quarter of that without CAP_PERFMON",
			np_tracked_limit());
	case -ENOMEM:
		return np_fail(why, err, "out of memory");
	default:
		return np_fail(why, err, "interrupted");
	}
}
