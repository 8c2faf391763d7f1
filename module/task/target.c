// SPDX-License-Identifier: GPL-2.0
/*
 * A task is a target by its ancestry, which an NMI can read.  So nothing hooks
 * fork, and a task that is not sampled costs nothing to follow.  An orphan stays
 * a target if the parent named is a subreaper, as opctl makes itself.
 */
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "record/record.h"
#include "task/target.h"

/* Bounds the time in an NMI. */
#define MAX_ANCESTORS 1024

struct pid_set {
	unsigned int nr;
	struct pid *pids[NP_STREAM_MAX_TARGETS];
};

static struct pid_set processes, parents;
static u64 opened_ns;
/* Holds the namespace. */
static struct pid *viewer;

static int fill_set(struct pid_set *set, const struct np_pid_list *list,
		    struct np_error *why)
{
	while (set->nr < list->nr) {
		pid_t number = list->pids[set->nr];
		struct task_struct *task;
		struct pid *pid;

		rcu_read_lock();
		task = pid_task(find_vpid(number), PIDTYPE_PID);
		pid = task ? get_task_pid(task, PIDTYPE_TGID) : NULL;
		rcu_read_unlock();
		if (!pid)
			return np_fail(why, -ESRCH, "there is no process %d",
				       number);
		set->pids[set->nr++] = pid;
	}
	return 0;
}

static void empty_set(struct pid_set *set)
{
	while (set->nr)
		put_pid(set->pids[--set->nr]);
}

static bool in_set(const struct pid_set *set, struct task_struct *task)
{
	struct pid *pid = task_tgid(task);
	unsigned int i;

	for (i = 0; i < set->nr; i++)
		if (set->pids[i] == pid)
			return true;
	return false;
}

int np_targets_open(const struct np_session_settings *settings,
		    struct np_error *why)
{
	int err;

	viewer = get_pid(task_pid(current));
	opened_ns = ktime_get_ns();
	err = fill_set(&processes, &settings->processes, why) ?:
		      fill_set(&parents, &settings->parents, why);
	if (err)
		np_targets_close();
	return err;
}

void np_targets_close(void)
{
	empty_set(&processes);
	empty_set(&parents);
	put_pid(viewer);
	viewer = NULL;
}

bool np_targets_everything(void)
{
	return !processes.nr && !parents.nr;
}

/* Under RCU.  A released task's pointers to other tasks may dangle. */
static bool is_new_descendant(struct task_struct *task)
{
	unsigned int i;

	for (i = 0; i < MAX_ANCESTORS && pid_alive(task); i++) {
		if (READ_ONCE(task->group_leader)->start_time < opened_ns)
			break;
		task = rcu_dereference(task->real_parent);
		if (in_set(&parents, task))
			return true;
	}
	return false;
}

bool np_current_is_target(void)
{
	bool found;

	if (np_targets_everything())
		return true;
	rcu_read_lock();
	found = in_set(&processes, current) || is_new_descendant(current);
	rcu_read_unlock();
	return found;
}

void np_describe_current(struct np_task *task)
{
	struct pid_namespace *ns = ns_of_pid(viewer);

	if (ns == &init_pid_ns) {
		task->tid = current->pid;
		task->tgid = current->tgid;
	} else {
		task->tid = task_pid_nr_ns(current, ns);
		task->tgid = task_tgid_nr_ns(current, ns);
	}
	memcpy(task->comm, current->comm, sizeof(task->comm));
	task->comm[sizeof(task->comm) - 1] = '\0';
}
