/* SPDX-License-Identifier: GPL-2.0 */
/* Overflow signals, for the set of one thread. */
#ifndef _NMIPROF_PERFCTR_ALARM_H
#define _NMIPROF_PERFCTR_ALARM_H

#include "perfctr/set.h"

void np_alarm_init(struct np_set *set);

/* The events until @slot is due. */
u32 np_alarm_distance(const struct np_slot *slot);

/* NMI context, on the thread's CPU: @slot is due. */
void np_alarm_raise(struct np_slot *slot);

/* For a set that is stopped: */
/* Waits for the signal, if one is on its way.  Sleeps. */
void np_alarm_flush(struct np_set *set);
/* Ends a suspension, and gives the slots that were due a new period. */
void np_alarm_rewind(struct np_set *set);
/* Starts every period again, for counts of zero. */
void np_alarm_reset(struct np_set *set);

#endif
