/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a set's events have counters, when there are too few for all. */
#ifndef _NMIPROF_PERFCTR_TURNS_H
#define _NMIPROF_PERFCTR_TURNS_H

#include "perfctr/set/set.h"

/* All of these sleep. */

/*
 * For a new set, which is to replace @old if that is not NULL.  ENOSPC: its events
 * neither fit at once nor can take turns.
 */
int np_turns_plan(struct np_set *set, struct np_set *old, struct np_error *why);

/* These do nothing for a set whose events fit at once. */

/* Before it starts, and after it has stopped. */
void np_turns_start(struct np_set *set);
void np_turns_stop(struct np_set *set);
void np_turns_next(struct np_set *set);

#endif
