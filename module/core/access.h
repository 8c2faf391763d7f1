/* SPDX-License-Identifier: GPL-2.0 */
/* Who may profile. */
#ifndef _NMIPROF_ACCESS_H
#define _NMIPROF_ACCESS_H

#include <linux/types.h>

struct file;
struct np_error;
struct task_struct;

/* Whether the opener of @file had CAP_PERFMON or CAP_SYS_ADMIN. */
bool np_privileged(const struct file *file);

/* The module's parameter allow_users. */
bool np_users_allowed(void);

/* Whether the opener of @file could ptrace @task.  Sleeps. */
bool np_may_trace(const struct file *file, struct task_struct *task);

/* Refuses to watch kernel mode when lockdown would refuse perf. */
int np_check_lockdown(struct np_error *why);

#endif
