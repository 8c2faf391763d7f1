/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _NMIPROF_TASK_NUMBERS_H
#define _NMIPROF_TASK_NUMBERS_H

#include <linux/types.h>

/**
 * struct np_task_numbers - a task as a session's reader knows it
 * @tid: 0 for a task outside the reader's PID namespace, like @tgid
 * @tgid: its process
 * @own_tgid: the same, as the task itself knows it
 * @uid: the user that its files get
 */
struct np_task_numbers {
	pid_t tid;
	pid_t tgid;
	pid_t own_tgid;
	uid_t uid;
};

#endif
