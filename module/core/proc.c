// SPDX-License-Identifier: GPL-2.0
/* Our directory in procfs, and the tasks that its other files belong to. */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/pid.h>
#include <linux/proc_fs.h>

#include "core/proc.h"

struct proc_dir_entry *np_proc_dir;

struct pid *np_dentry_pid(const struct dentry *dentry, struct pid_namespace *ns)
{
	const char *name = dentry->d_name.name;
	struct pid *pid;
	int number;

	if (*name < '1' || *name > '9' || kstrtoint(name, 10, &number))
		return NULL;
	rcu_read_lock();
	pid = get_pid(find_pid_ns(number, ns));
	rcu_read_unlock();
	return pid;
}

struct pid *np_proc_file_pid(struct dentry *dentry, const char *name)
{
	struct dentry *dir = dentry->d_parent;
	struct pid *pid;

	/* Nothing is renamed in procfs, so names and parents hold still. */
	if (dentry->d_sb->s_magic != PROC_SUPER_MAGIC ||
	    strcmp(dentry->d_name.name, name) || !dir->d_op ||
	    !dir->d_op->d_delete)
		return NULL;

	/*
	 * The directory's own struct pid is private to procfs, but d_delete
	 * tells whether its task is dead.  If it is not, even now, then its
	 * number has not gone to another.
	 */
	pid = np_dentry_pid(dir, proc_pid_ns(dir->d_sb));
	if (pid && dir->d_op->d_delete(dir)) {
		put_pid(pid);
		return NULL;
	}
	return pid;
}
