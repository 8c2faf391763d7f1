/* SPDX-License-Identifier: GPL-2.0 */
/* The scheduler's tracepoints, which are hooked only while a set needs them. */
#ifndef _NMIPROF_PERFCTR_HOOKS_H
#define _NMIPROF_PERFCTR_HOOKS_H

struct np_error;

/* Both sleep. */
int np_hooks_get(struct np_error *why);
void np_hooks_put(void);

#endif
