/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks the tasks that exist already. */
#ifndef _NMIPROF_PERFCTR_ATTACH_H
#define _NMIPROF_PERFCTR_ATTACH_H

#include "perfctr/set/set.h"

/* The set is not running.  On failure it may have some tasks. */
int np_attach(struct np_set *set, const struct file *file,
	      struct np_error *why);

#endif
