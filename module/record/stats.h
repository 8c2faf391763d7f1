/* SPDX-License-Identifier: GPL-2.0 */
/* What became of every sample since sampling was last enabled. */
#ifndef _NMIPROF_OPROFILE_STATS_H
#define _NMIPROF_OPROFILE_STATS_H

#include <linux/percpu.h>

#include "uapi/stream.h"

/* Counted in the interrupt.  Those up to @no_mm are among @received. */
struct np_cpu_stats {
	unsigned long received;
	unsigned long late;
	unsigned long idle;
	unsigned long lost_overflow;
	unsigned long backtrace_aborted;
	unsigned long invalid_eip;
	unsigned long no_mm;
	unsigned long throttled;
	unsigned long overrun;
};

/* Counted under np_drain_mutex. */
struct np_drain_stats {
	u64 kernel;
	u64 modules;
	u64 user;
	u64 lost_overflow;
	u64 lost_words;
	u64 no_mapping;
	u64 no_memory;
	u64 bt_no_mapping;
};

DECLARE_PER_CPU(struct np_cpu_stats, np_cpu_stats);
extern struct np_drain_stats np_drain_stats;

/* All of these need np_drain_mutex. */
void np_stats_reset(void);
/* Adds the time since the last call to the elapsed, busy and idle times. */
void np_stats_advance_time(void);
void np_stats_sum(u64 counts[NP_NR_COUNTS]);

#endif
