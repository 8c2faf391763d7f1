/* SPDX-License-Identifier: GPL-2.0 */
/* Confines counting to the calls of one function.  All of these sleep. */
#ifndef _NMIPROF_PERFCTR_GATE_H
#define _NMIPROF_PERFCTR_GATE_H

#include "perfctr/set.h"

/* Each does nothing for a set without function=. */
int np_gate_create(struct np_set *set, const struct np_spec *spec,
		   const struct file *file, struct np_error *why);
/* Sets the breakpoints, in the processes that are members by now. */
int np_gate_open(struct np_set *set, struct np_error *why);
void np_gate_destroy(struct np_set *set);

#endif
