/* SPDX-License-Identifier: GPL-2.0 */
/* Counting on the perf source.  A channel counts one event on every CPU. */
#ifndef _NMIPROF_PERFCTR_CHANNEL_H
#define _NMIPROF_PERFCTR_CHANNEL_H

#include "perfctr/tally.h"

/*
 * The events on this CPU since the reading in @count, which it replaces.  @lost
 * is how many of the @elapsed TSC ticks passed without a counter: all of them if
 * @channel is NULL.  Interrupts are off.
 */
u64 np_channel_read(const struct np_channel *channel, struct np_count *count,
		    u64 elapsed, u64 *lost);

/* The rest sleep. */

/* The set is not running. */
int np_channels_get(struct np_set *set, struct np_error *why);
void np_channels_put(struct np_set *set);

/* Gives up the set's channels and tries for them again, with no other change. */
void np_channels_lend(struct np_set *set);
void np_channels_regain(struct np_set *set);

/* Turns on or off the counters that raise the set's overflows, if any. */
void np_channels_arm(struct np_set *set);
void np_channels_disarm(struct np_set *set);

/* On the CPU concerned, from its hotplug thread. */
void np_channels_cpu_up(unsigned int cpu);
void np_channels_cpu_down(unsigned int cpu);

#endif
