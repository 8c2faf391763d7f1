/* SPDX-License-Identifier: GPL-2.0 */
/* What a backend knows of an event that is being counted. */
#ifndef _NMIPROF_PERFCTR_COUNT_H
#define _NMIPROF_PERFCTR_COUNT_H

#include <linux/minmax.h>
#include <linux/types.h>

#define NP_MIN_SIGNAL_PERIOD 2

/**
 * struct np_count - one event on one CPU, or of one thread
 * @sum: events up to the reading @start
 * @start: the last reading
 * @lost: TSC ticks for which it had no counter
 * @lost_start: on the perf source, the last reading of the time without one
 * @ran_start: and of the time with one
 * @due: with a period, @sum at the next overflow
 * @counter: on the pmu source, its counter; else NP_NO_COUNTER
 * @resting: it is waiting for its turn
 */
struct np_count {
	u64 sum;
	u64 start;
	u64 lost;
	u64 lost_start;
	u64 ran_start;
	u64 due;
	int counter;
	bool resting;
};

/* Past due if the thread left its CPU just as the counter overflowed. */
static inline u32 np_count_until_due(const struct np_count *count)
{
	return max_t(s64, count->due - count->sum, NP_MIN_SIGNAL_PERIOD);
}

#endif
