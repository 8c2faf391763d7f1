// SPDX-License-Identifier: GPL-2.0
/* Who may profile. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/moduleparam.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "core/access.h"
#include "core/error.h"
#include "core/proc.h"

static bool allow_users;
module_param(allow_users, bool, 0644);
MODULE_PARM_DESC(
	allow_users,
	"Let users count and sample user mode in tasks they could ptrace");

bool np_users_allowed(void)
{
	return READ_ONCE(allow_users);
}

bool np_privileged(const struct file *file)
{
	return file_ns_capable(file, &init_user_ns, CAP_PERFMON) ||
	       file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
}

int np_check_lockdown(struct np_error *why)
{
	int err = security_locked_down(LOCKDOWN_PERF);

	if (err)
		np_fail(why, err,
			"the kernel is locked down, which forbids watching kernel mode; add :u to the event");
	return err;
}

/* The user may have mounted anything on /proc, so the path proves nothing. */
static bool is_mem_file_of(const struct path *path, struct task_struct *task)
{
	struct pid *pid = np_proc_file_pid(path->dentry, "mem");
	bool same = pid && pid == task_pid(task) && d_is_reg(path->dentry);

	put_pid(pid);
	return same;
}

/*
 * The ptrace check is not exported, but procfs makes it, security modules
 * included, of whoever opens a task's memory.
 */
bool np_may_trace(const struct file *file, struct task_struct *task)
{
	struct file *mem = ERR_PTR(-EACCES);
	const struct cred *saved;
	struct path path;
	char name[32];

	if (task->flags & PF_KTHREAD)
		return false;
	/* A process may trace itself, even one that may not open its memory. */
	if (same_thread_group(task, current) && file->f_cred == current_cred())
		return true;

	snprintf(name, sizeof(name), "/proc/%d/mem", task_pid_vnr(task));
	saved = override_creds(file->f_cred);
	if (!kern_path(name, 0, &path)) {
		if (is_mem_file_of(&path, task) &&
		    !path_permission(&path, MAY_READ))
			mem = dentry_open(&path, O_RDONLY, file->f_cred);
		path_put(&path);
	}
	revert_creds(saved);

	if (IS_ERR(mem))
		return false;
	fput(mem);
	return true;
}
