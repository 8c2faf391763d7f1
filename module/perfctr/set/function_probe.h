/* SPDX-License-Identifier: GPL-2.0 */
/* Confines counting to the calls of one function.  All of these sleep. */
#ifndef _NMIPROF_PERFCTR_FUNCTION_PROBE_H
#define _NMIPROF_PERFCTR_FUNCTION_PROBE_H

#include "perfctr/set/set.h"

/* Each does nothing for a set without function=. */
int np_function_probe_create(struct np_set *set, const struct np_spec *spec,
			     const struct file *file, struct np_error *why);
/* Sets the breakpoints, in the processes that are tracked by now. */
int np_function_probe_open(struct np_set *set, struct np_error *why);
void np_function_probe_destroy(struct np_set *set);

#endif
