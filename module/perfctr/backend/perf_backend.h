/* SPDX-License-Identifier: GPL-2.0 */
/* Counting on the perf source.  A counter here counts one event on every CPU. */
#ifndef _NMIPROF_PERFCTR_PERF_BACKEND_H
#define _NMIPROF_PERFCTR_PERF_BACKEND_H

#include "perfctr/backend/count.h"

struct np_perf_counter;
struct np_event;

/*
 * The events on this CPU since the reading in @count, which it replaces.  @lost
 * is how many of the @elapsed TSC ticks passed without a counter: all of them if
 * @counter is NULL.  Interrupts are off.
 */
u64 np_perf_counter_read(const struct np_perf_counter *counter,
			 struct np_count *count, u64 elapsed, u64 *lost);

/* The rest sleep. */

/*
 * It takes a counter of the hardware's only while somebody has started it.
 * EXDEV: the event is not one that each CPU counts for itself.
 */
struct np_perf_counter *np_perf_counter_get(const struct np_event *event);
void np_perf_counter_put(struct np_perf_counter *counter);

/* Returns false if the kernel has too few counters left, but starts it anyway. */
bool np_perf_counter_start(struct np_perf_counter *counter);
void np_perf_counter_stop(struct np_perf_counter *counter);

/*
 * On the CPU concerned, from its hotplug thread.  @while_paused runs a function
 * at a moment when nothing reads this CPU's counters.
 */
void np_perf_backend_hotplug(unsigned int cpu, bool online,
			     void (*while_paused)(void (*)(void *), void *));

#endif
