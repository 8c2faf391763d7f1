/* SPDX-License-Identifier: GPL-2.0 */
/* perfctr's state of one thread, through a descriptor of its "control". */
#ifndef NMIPROF_LIBPERFCTR_THREAD_H
#define NMIPROF_LIBPERFCTR_THREAD_H

#include "libperfctr/evntsel.h"
#include "libperfctr/files.h"

/* With @create the thread must have no state yet, and without it must. */
int nmiprof_thread_open(pid_t pid, pid_t tid, bool create);

/* Either may be NULL.  Returns 1 if it is counting, 0 if not, or -1. */
int nmiprof_thread_read(int fd, struct perfctr_sum_ctrs *sum,
			struct vperfctr_control *control);

int nmiprof_thread_stop(int fd);
int nmiprof_thread_iresume(int fd);

#endif
