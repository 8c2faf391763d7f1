/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counter arithmetic, and the choice of a counter for each event.  These touch
 * no state of the kernel's, so that the unit tests can run them.
 */
#ifndef _NMIPROF_PERFCTR_ARITH_H
#define _NMIPROF_PERFCTR_ARITH_H

#include <linux/bitops.h>
#include <linux/math64.h>

#include "arch/pmu.h"

#define NP_FULL_COVERAGE 10000
#define NP_NO_COUNTER (-1)

/*
 * The events between two readings of a counter with the bits in @mask.  A
 * counter is read before it goes half way round, so a larger difference means
 * that somebody rewrote it, and the result is false.
 */
static inline bool np_counter_delta(u64 start, u64 now, u64 mask, u64 *delta)
{
	*delta = (now - start) & mask;
	return *delta <= mask >> 1;
}

/* A clock that stepped back, as the TSC may in suspend, took no time. */
static inline u64 np_elapsed(u64 start, u64 now)
{
	return (s64)(now - start) < 0 ? 0 : now - start;
}

/* In hundredths of a percent.  It is full or 0 only if that is exactly so. */
static inline unsigned int np_coverage(u64 time, u64 lost)
{
	u64 covered = time - lost, share;

	if (!lost)
		return NP_FULL_COVERAGE;
	if (lost >= time)
		return 0;
	if (time >> 48) {
		time >>= 16;
		covered >>= 16;
	}
	share = div64_u64(covered * NP_FULL_COVERAGE, time);
	if (share >= NP_FULL_COVERAGE)
		return NP_FULL_COVERAGE - 1;
	return share ? share : 1;
}

/**
 * struct np_want - an event in need of a counter
 * @code: what to count, and where it can be counted
 * @slot: its place in its set
 * @overflow: set if it has a period.  It then reloads its counter, so it cannot
 *	share one
 */
struct np_want {
	struct np_pmu_code code;
	u8 slot;
	struct np_overflow *overflow;
};

/**
 * struct np_layout - what the counters of one CPU do
 * @select: what each one counts, or 0 if that cannot be shared
 * @free: those that no sampler has
 * @busy: those that running sets depend on
 * @below_evicted: the counters below the last to be evicted.  Evictions take
 *	turns, so that stale events leave in the end
 */
struct np_layout {
	u64 select[NP_PMU_MAX_COUNTERS];
	unsigned long free;
	unsigned long busy;
	unsigned long below_evicted;
};

static inline unsigned long np_layout_counting(const struct np_layout *layout,
					       unsigned long among, u64 select)
{
	unsigned long found = 0;

	for (; among; among &= among - 1)
		if (layout->select[__ffs(among)] == select)
			found |= BIT(__ffs(among));
	return found;
}

/* High counters go first: they are the fixed ones, or the least in demand. */
static inline int np_layout_vacancy(struct np_layout *layout,
				    unsigned long among, bool thrifty)
{
	unsigned long idle, below;
	int counter;

	if (!among)
		return NP_NO_COUNTER;
	if (!thrifty)
		return __fls(among);
	idle = np_layout_counting(layout, among, 0);
	if (idle)
		return __fls(idle);
	below = among & layout->below_evicted;
	counter = __fls(below ? below : among);
	layout->below_evicted = BIT(counter) - 1;
	return counter;
}

static inline unsigned int np_layout_try(struct np_layout *layout,
					 const struct np_want *wants,
					 unsigned int nr, u32 resting,
					 s8 *counters, bool thrifty)
{
	unsigned int left_out = 0;

	/* Keep the counters that are right already from being evicted below. */
	for (unsigned int i = 0; thrifty && i < nr; i++) {
		unsigned long same = np_layout_counting(layout, layout->free,
							wants[i].code.select);

		if (same && !wants[i].overflow && !(same & layout->busy) &&
		    !(resting & BIT(wants[i].slot)))
			layout->busy |= BIT(__fls(same));
	}

	for (unsigned int i = 0; i < nr; i++) {
		const struct np_want *want = &wants[i];
		unsigned long usable = want->code.counters & layout->free;
		unsigned long same = np_layout_counting(
			layout, usable & layout->busy, want->code.select);
		int counter;

		counters[i] = NP_NO_COUNTER;
		if (resting & BIT(want->slot))
			continue;
		if (same && !want->overflow)
			counter = __fls(same);
		else
			counter = np_layout_vacancy(
				layout, usable & ~layout->busy, thrifty);
		if (counter == NP_NO_COUNTER) {
			left_out++;
			continue;
		}
		counters[i] = counter;
		layout->select[counter] = want->overflow ? 0 :
							   want->code.select;
		layout->busy |= BIT(counter);
	}
	return left_out;
}

/*
 * Gives each of @wants, which come choosiest first, a counter or NP_NO_COUNTER,
 * and returns how many found none.  The slots in @resting do not look for one.
 * Busy counters are shared but never changed.  The others keep what they count,
 * unless that would leave an event out.
 */
static inline unsigned int np_layout_place(struct np_layout *layout,
					   const struct np_want *wants,
					   unsigned int nr, u32 resting,
					   s8 *counters)
{
	struct np_layout before = *layout;

	if (!np_layout_try(layout, wants, nr, resting, counters, true))
		return 0;
	*layout = before;
	return np_layout_try(layout, wants, nr, resting, counters, false);
}

#endif
