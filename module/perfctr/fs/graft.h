/* SPDX-License-Identifier: GPL-2.0 */
/* Adds "perfctr" to /proc/<pid> and /proc/<pid>/task/<tid>. */
#ifndef _NMIPROF_PERFCTR_GRAFT_H
#define _NMIPROF_PERFCTR_GRAFT_H

/* Cannot fail: np_graft_status is "yes", or says why not. */
void np_graft_init(void);
void np_graft_exit(void);

#endif
