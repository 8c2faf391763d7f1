/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of this CPU, on the pmu source.  Interrupts are off. */
#ifndef _NMIPROF_PERFCTR_BANK_H
#define _NMIPROF_PERFCTR_BANK_H

#include "perfctr/tally.h"

#define NP_NO_LAYOUT U64_MAX

/* Changes with what any counter here counts, and is no other CPU's value. */
DECLARE_PER_CPU(u64, np_bank_layout);

/* Whether the counters that @tally had last are still right for it. */
static inline bool np_bank_suits(const struct np_tally *tally)
{
	return tally->layout == __this_cpu_read(np_bank_layout);
}

/* Finds and programs counters for @tally, leaving those in @busy alone. */
void np_bank_place(struct np_tally *tally, unsigned long busy);

/* Stops those of its counters that raise overflows. */
void np_bank_disarm(struct np_tally *tally);

/* Stops every counter, and from now on uses those in @free. */
void np_bank_reset(unsigned long free);

#endif
