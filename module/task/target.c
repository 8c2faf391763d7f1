// SPDX-License-Identifier: GPL-2.0
/*
 * A task is a target by what an NMI can read of it: its ancestry, credentials
 * and cgroup.  So there is no table to fill or to overflow, and no need of
 * tracepoints.  An orphan stays a target if the parent that was listed is a
 * subreaper, as opctl makes itself.
 */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/user_namespace.h>

#include "compat/cgroup.h"
#include "compat/task.h"
#include "core/access.h"
#include "task/target.h"

/* Bounds the time in an NMI. */
#define MAX_ANCESTORS 1024

#define BY_ANCESTRY                                        \
	(BIT(NP_ITS_NEW_CHILDREN) | BIT(NP_ITS_COMMANDS) | \
	 BIT(NP_ITS_DESCENDANTS))

struct np_listed_task {
	struct pid *pid;
	unsigned int relations;
};

/* NMI context, like all up to np_target_numbers(). */
static unsigned int relations_of(const struct np_targets *targets,
				 const struct pid *pid)
{
	for (unsigned int i = 0; i < targets->nr_listed; i++)
		if (targets->listed[i].pid == pid)
			return targets->listed[i].relations;
	return 0;
}

/* Under RCU.  A released task's pointers to other tasks may dangle. */
static bool has_listed_ancestor(const struct np_targets *targets,
				struct task_struct *task)
{
	unsigned int wanted = targets->relations & BY_ANCESTRY;

	for (unsigned int i = 0; i < MAX_ANCESTORS && pid_alive(task); i++) {
		struct task_struct *parent = rcu_dereference(task->real_parent);
		unsigned int found;

		if (READ_ONCE(task->group_leader)->start_time <
		    targets->opened_ns)
			wanted &= BIT(NP_ITS_DESCENDANTS);
		if (!wanted || is_idle_task(parent))
			break;
		found = wanted & relations_of(targets, task_tgid(parent));
		if (task->self_exec_id == parent->self_exec_id)
			found &= ~BIT(NP_ITS_COMMANDS);
		if (found)
			return true;
		task = parent;
	}
	return false;
}

static bool is_listed(const struct np_targets *targets,
		      struct task_struct *task)
{
	return (targets->relations & BIT(NP_ITS_PROCESS) &&
		relations_of(targets, task_tgid(task)) & BIT(NP_ITS_PROCESS)) ||
	       (targets->relations & BIT(NP_ITS_THREAD) &&
		relations_of(targets, task_pid(task)) & BIT(NP_ITS_THREAD)) ||
	       has_listed_ancestor(targets, task);
}

static bool owns_namespace(const struct cred *tracer,
			   const struct user_namespace *ns)
{
	for (; ns->parent; ns = ns->parent)
		if (ns->parent == tracer->user_ns)
			return uid_eq(ns->owner, tracer->euid);
	return false;
}

/* What ptrace asks of credentials.  Security modules were asked at the start. */
static bool could_trace(const struct cred *tracer, struct task_struct *task)
{
	const struct cred *cred = __task_cred(task);

	if (!np_task_dumpable(task))
		return false;
	if (cred->user_ns != tracer->user_ns)
		return owns_namespace(tracer, cred->user_ns);
	return uid_eq(tracer->uid, cred->uid) &&
	       uid_eq(tracer->uid, cred->euid) &&
	       uid_eq(tracer->uid, cred->suid) &&
	       gid_eq(tracer->gid, cred->gid) &&
	       gid_eq(tracer->gid, cred->egid) &&
	       gid_eq(tracer->gid, cred->sgid) &&
	       cap_issubset(cred->cap_permitted, tracer->cap_permitted);
}

static bool passes_filters(const struct np_targets *targets,
			   struct task_struct *task)
{
	return !is_idle_task(task) &&
	       (!uid_valid(targets->uid) ||
		uid_eq(targets->uid, __task_cred(task)->euid)) &&
	       (!targets->cgroup ||
		task_under_cgroup_hierarchy(task, targets->cgroup)) &&
	       (!targets->tracer || could_trace(targets->tracer, task));
}

bool np_is_target(const struct np_targets *targets, struct task_struct *task)
{
	bool found;

	rcu_read_lock();
	found = (!targets->relations || is_listed(targets, task)) &&
		(!np_targets_may_change(targets) ||
		 passes_filters(targets, task));
	rcu_read_unlock();
	return found;
}

void np_target_numbers(const struct np_targets *targets,
		       struct task_struct *task,
		       struct np_task_numbers *numbers)
{
	struct pid_namespace *ns = ns_of_pid(targets->viewer);
	struct pid *process = pid_alive(task) ? task_tgid(task) : NULL;
	kuid_t uid = __task_cred(task)->fsuid;

	if (ns == &init_pid_ns) {
		numbers->tid = task->pid;
		numbers->tgid = task->tgid;
		numbers->uid = __kuid_val(uid);
	} else {
		numbers->tid = task_pid_nr_ns(task, ns);
		numbers->tgid = task_tgid_nr_ns(task, ns);
		numbers->uid = from_kuid_munged(ns->user_ns, uid);
	}
	numbers->own_tgid = process ? process->numbers[process->level].nr : 0;
}

/* The lock holds the task's address space. */
bool np_other_is_target(const struct np_targets *targets,
			struct task_struct *task)
{
	bool found;

	task_lock(task);
	found = np_is_target(targets, task);
	task_unlock(task);
	return found;
}

static struct task_struct *get_task_numbered(pid_t number)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_vpid(number), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

static int refuse_foreign(pid_t number, struct np_error *why)
{
	return np_fail(why, -EACCES, "task %d is not one that you could ptrace",
		       number);
}

static int list_task(struct np_targets *targets, pid_t number,
		     enum np_relation relation, const struct file *user_file,
		     struct np_error *why)
{
	enum pid_type type = relation == NP_ITS_THREAD ? PIDTYPE_PID :
							 PIDTYPE_TGID;
	struct task_struct *task = get_task_numbered(number);
	struct pid *pid = task ? get_task_pid(task, type) : NULL;
	bool allowed = pid && (!user_file || np_may_trace(user_file, task));
	unsigned int i = 0;

	if (task)
		put_task_struct(task);
	if (!pid)
		return np_fail(why, -ESRCH, "there is no %s %d",
			       type == PIDTYPE_PID ? "thread" : "process",
			       number);
	while (i < targets->nr_listed && targets->listed[i].pid != pid)
		i++;
	if (i == targets->nr_listed)
		targets->listed[targets->nr_listed++].pid = pid;
	else
		put_pid(pid);
	targets->listed[i].relations |= BIT(relation);
	targets->relations |= BIT(relation);
	return allowed ? 0 : refuse_foreign(number, why);
}

static int list_tasks(struct np_targets *targets,
		      const struct np_target_request *request,
		      const struct file *user_file, struct np_error *why)
{
	unsigned int nr = 0;
	int err = 0;

	for (unsigned int i = 0; i < NR_NP_RELATIONS; i++)
		nr += request->lists[i].nr;
	if (user_file && !nr)
		return np_fail(
			why, -EACCES,
			"without privilege, name a command, or your own processes or threads");
	targets->listed =
		kcalloc(nr, sizeof(*targets->listed), GFP_KERNEL_ACCOUNT);
	if (!targets->listed)
		return np_fail(why, -ENOMEM, "no memory for the targets");

	for (unsigned int i = 0; i < NR_NP_RELATIONS; i++)
		for (nr = 0; !err && nr < request->lists[i].nr; nr++)
			err = list_task(targets, request->lists[i].pids[nr], i,
					user_file, why);
	return err;
}

/* A security module may guard a descendant that exists more than its parent. */
static int check_descendants(const struct np_targets *targets,
			     const struct file *user_file, struct np_error *why)
{
	struct pid_namespace *ns = ns_of_pid(targets->viewer);
	struct task_struct *task;
	bool allowed = true;
	struct pid *pid;
	pid_t number = 0;

	while (allowed) {
		rcu_read_lock();
		pid = find_ge_pid(number + 1, ns);
		number = pid ? pid_nr_ns(pid, ns) : 0;
		task = pid ? pid_task(pid, PIDTYPE_TGID) : NULL;
		task = task && np_other_is_target(targets, task) ?
			       get_task_struct(task) :
			       NULL;
		rcu_read_unlock();
		if (!number)
			return 0;
		if (task) {
			allowed = np_may_trace(user_file, task) ||
				  task->flags & PF_EXITING;
			put_task_struct(task);
		}
		cond_resched();
	}
	return refuse_foreign(number, why);
}

static int choose_user(struct np_targets *targets, const char *text,
		       struct np_error *why)
{
	uid_t number;

	if (!kstrtouint(text, 10, &number))
		targets->uid = make_kuid(current_user_ns(), number);
	if (!uid_valid(targets->uid))
		return np_fail(why, -EINVAL, "'%.64s' is not a user's number",
			       text);
	return 0;
}

static int choose_cgroup(struct np_targets *targets, const char *path,
			 struct np_error *why)
{
	struct cgroup *cgroup = np_cgroup_get_from_path(path);

	if (IS_ERR(cgroup))
		return np_fail(
			why, PTR_ERR(cgroup),
			"there is no cgroup '%.200s' in the unified hierarchy",
			path);
	targets->cgroup = cgroup;
	return 0;
}

static int choose_cpus(struct np_targets *targets, const char *list,
		       struct np_error *why)
{
	if (cpulist_parse(list, targets->cpus) ||
	    cpumask_empty(targets->cpus) ||
	    !cpumask_subset(targets->cpus, cpu_possible_mask))
		return np_fail(why, -EINVAL,
			       "'%.64s' is not a list of CPUs among %*pbl",
			       list, cpumask_pr_args(cpu_possible_mask));
	return 0;
}

int np_targets_open(struct np_targets *targets,
		    const struct np_target_request *request,
		    const struct file *user_file, struct np_error *why)
{
	int err;

	*targets = (struct np_targets){ .uid = INVALID_UID };
	if (!zalloc_cpumask_var(&targets->cpus, GFP_KERNEL))
		return np_fail(why, -ENOMEM, "no memory for the targets");
	cpumask_copy(targets->cpus, cpu_possible_mask);
	targets->viewer = get_pid(task_pid(current));
	targets->opened_ns = ktime_get_ns();
	if (user_file)
		targets->tracer = get_cred(user_file->f_cred);

	err = list_tasks(targets, request, user_file, why);
	if (!err && user_file && targets->relations & BIT(NP_ITS_DESCENDANTS))
		err = check_descendants(targets, user_file, why);
	if (!err && request->user)
		err = choose_user(targets, request->user, why);
	if (!err && request->cgroup)
		err = choose_cgroup(targets, request->cgroup, why);
	if (!err && request->cpus)
		err = choose_cpus(targets, request->cpus, why);
	if (err)
		np_targets_close(targets);
	return err;
}

void np_targets_close(struct np_targets *targets)
{
	while (targets->nr_listed)
		put_pid(targets->listed[--targets->nr_listed].pid);
	kfree(targets->listed);
	if (targets->cgroup)
		np_cgroup_put(targets->cgroup);
	put_cred(targets->tracer);
	put_pid(targets->viewer);
	free_cpumask_var(targets->cpus);
}
