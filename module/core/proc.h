/* SPDX-License-Identifier: GPL-2.0 */
/* Our directory in procfs, and the tasks that its other files belong to. */
#ifndef _NMIPROF_PROC_H
#define _NMIPROF_PROC_H

struct dentry;
struct pid;
struct pid_namespace;
struct proc_dir_entry;

/* /proc/nmiprof.  It outlives the consumers, who remove what they add. */
extern struct proc_dir_entry *np_proc_dir;

/* The pid that @dentry's name is in @ns, with a reference, or NULL. */
struct pid *np_dentry_pid(const struct dentry *dentry,
			  struct pid_namespace *ns);

/* If @dentry is a task's file @name in procfs, its pid, with a reference. */
struct pid *np_proc_file_pid(struct dentry *dentry, const char *name);

#endif
