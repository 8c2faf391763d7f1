/* SPDX-License-Identifier: GPL-2.0 */
/* Overflow signals, for the set of one thread. */
#ifndef _NMIPROF_PERFCTR_OVERFLOW_SIGNAL_H
#define _NMIPROF_PERFCTR_OVERFLOW_SIGNAL_H

#include "perfctr/set/set.h"

void np_overflow_signal_init(struct np_set *set);

/* The rest sleep, and are for a set that no CPU is counting for. */

/* On the perf source, the kernel's counters that raise the overflows. */
int np_overflow_signal_open(struct np_set *set, struct np_error *why);
void np_overflow_signal_close(struct np_set *set);

/* Ends a suspension, and gives the slots that were due a new period. */
void np_overflow_signal_start(struct np_set *set);
/* Waits for the signal, if one is on its way. */
void np_overflow_signal_stop(struct np_set *set);

#endif
