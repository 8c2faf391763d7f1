/* SPDX-License-Identifier: GPL-2.0 */
/* What became of every sample since sampling was last started. */
#ifndef _NMIPROF_RECORD_STATS_H
#define _NMIPROF_RECORD_STATS_H

#include "record/cpu_buffer.h"

/*
 * Counted by the drain, beside what each ring's writer counts.  @stored is what
 * the encoder wrote, and the next three are where the drain found those to lie.
 */
struct np_drain_stats {
	u64 stored;
	u64 kernel;
	u64 modules;
	u64 user;
	u64 lost_overflow;
	u64 lost_words;
	u64 no_mapping;
	u64 no_memory;
	u64 bt_no_mapping;

	u64 last_ns;
	u64 elapsed_ns;
	u64 busy_ns;
	u64 idle_ns;
};

void np_stats_reset(struct np_drain_stats *stats, struct np_buffers *buffers);
/* Adds the time since the last call to the elapsed, busy and idle times. */
void np_stats_advance_time(struct np_drain_stats *stats,
			   struct np_buffers *buffers);
void np_stats_sum(const struct np_drain_stats *drain,
		  struct np_buffers *buffers, u64 counts[NP_NR_COUNTS]);

#endif
