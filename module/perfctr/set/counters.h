/* SPDX-License-Identifier: GPL-2.0 */
/* Gets a set the use of the hardware, from whichever source has it. */
#ifndef _NMIPROF_PERFCTR_COUNTERS_H
#define _NMIPROF_PERFCTR_COUNTERS_H

#include "perfctr/set/set.h"

/* Both sleep, and the set is not running.  ENOSPC: its events do not fit. */
int np_counters_get(struct np_set *set, enum np_source_id source,
		    struct np_error *why);
void np_counters_put(struct np_set *set);

/* On the perf source: gives its counters up, or tries for them again. */
void np_counters_lend(struct np_set *set);
void np_counters_regain(struct np_set *set);

/* On the pmu source: those that neither a sampler nor @set, if any, needs. */
unsigned int np_counters_spare(const struct np_set *set);

#endif
