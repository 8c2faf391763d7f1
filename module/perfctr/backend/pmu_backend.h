/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of this CPU, on the pmu source.  Interrupts are off. */
#ifndef _NMIPROF_PERFCTR_PMU_BACKEND_H
#define _NMIPROF_PERFCTR_PMU_BACKEND_H

#include <linux/percpu.h>

#include "perfctr/backend/arith.h"
#include "perfctr/backend/count.h"

#define NP_NO_LAYOUT U64_MAX

/**
 * struct np_placement - the counters that some events were given
 * @layout: np_pmu_backend_layout at that time, or NP_NO_LAYOUT to choose them anew
 * @counters: a bit for each
 */
struct np_placement {
	u64 layout;
	unsigned long counters;
};

/* Changes with what any counter here counts, and is no other CPU's value. */
DECLARE_PER_CPU(u64, np_pmu_backend_layout);

static inline bool np_pmu_backend_suits(const struct np_placement *placement)
{
	return placement->layout == __this_cpu_read(np_pmu_backend_layout);
}

/*
 * Finds and programs counters for @wants, leaving those in @busy alone, and notes
 * each in its slot of @counts.  The slots in @resting get none.
 */
struct np_placement np_pmu_backend_place(const struct np_want *wants,
					 unsigned int nr, u32 resting,
					 struct np_count *counts,
					 unsigned long busy);

/* Stops those of their counters that raise overflows. */
void np_pmu_backend_disarm(const struct np_want *wants, unsigned int nr,
			   struct np_count *counts);

/* Stops every counter, and from now on uses those in @free. */
void np_pmu_backend_reset(unsigned long free);

#endif
