/* SPDX-License-Identifier: GPL-2.0 */
/* Gets a set the use of the hardware, from whichever source has it. */
#ifndef _NMIPROF_PERFCTR_COUNTERS_H
#define _NMIPROF_PERFCTR_COUNTERS_H

#include "perfctr/set/set.h"

/* These sleep. */

/* The set is not running.  Whether its events fit is for turns.h to find. */
int np_counters_get(struct np_set *set, enum np_source_id source,
		    struct np_error *why);
void np_counters_put(struct np_set *set);

/* Of the set's counters of the kernel's, runs those of @slots and no others. */
void np_counters_run(struct np_set *set, u32 slots);
/* The same for those that fit.  Returns how many of @slots, on any source, do not. */
unsigned int np_counters_try(struct np_set *set, u32 slots);

/* On the pmu source: those that neither a sampler nor @set, if any, needs. */
unsigned int np_counters_spare(const struct np_set *set);

#endif
