/* SPDX-License-Identifier: GPL-2.0 */
/* Adds "perfctr" to /proc/<pid> and /proc/<pid>/task/<tid>. */
#ifndef _NMIPROF_PERFCTR_GRAFT_H
#define _NMIPROF_PERFCTR_GRAFT_H

struct dentry;
struct pid;

/* Cannot fail: np_graft_status() is "yes", or says why not. */
void np_graft_init(void);
void np_graft_exit(void);
const char *np_graft_status(void);

/* If @dentry is a task's file @name in procfs, its pid, with a reference. */
struct pid *np_proc_file_pid(struct dentry *dentry, const char *name);

#endif
