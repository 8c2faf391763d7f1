/* SPDX-License-Identifier: GPL-2.0 */
/* The counts.  Everything but the callbacks needs np_histogram_lock. */
#ifndef _NMIPROF_BINS_H
#define _NMIPROF_BINS_H

#include <linux/mutex.h>

#include "sampler/sampler.h"

extern struct mutex np_histogram_lock;
extern const struct np_sampler_ops np_bins_ops;

/**
 * struct np_bins - one count for each 2^@shift bytes of kernel text
 * @counts: NULL until the histogram first starts, and then all read as 0
 * @nr: how many
 * @shift: their width
 */
struct np_bins {
	atomic_t *counts;
	unsigned long nr;
	unsigned int shift;
};

extern struct np_bins np_bins;

/**
 * struct np_totals - where the samples went
 * @samples: all that were due, counted apart so that the rest can be checked
 * @kernel: the kernel's text
 * @modules: kernel mode elsewhere
 * @user: user mode
 * @lost: never taken, for each enum np_miss
 * @idle: those of the above that found the CPU idle
 * @guest: those of @user that found it running a KVM guest
 * @late: those of the above whose timer was late
 * @unnamed: those of @modules whose address found no room
 */
struct np_totals {
	u64 samples;
	u64 kernel;
	u64 modules;
	u64 user;
	u64 lost[NP_MISS_THROTTLED + 1];
	u64 idle;
	u64 guest;
	u64 late;
	u64 unnamed;
};

void np_bins_totals(struct np_totals *totals);

/* Sizes @bins, and with @allocate gives it counts.  Free them with vfree(). */
int np_bins_prepare(struct np_bins *bins, unsigned int shift, bool allocate,
		    struct np_error *why);

/* These two need the sampler stopped. */
void np_bins_replace(const struct np_bins *bins);
void np_bins_reset(void);

/* Brings the CPUs' latest samples into the bins and the names. */
void np_bins_drain(void);
/* Does so ten times a second from now on, or no longer. */
void np_bins_keep_drained(bool on);

int np_bins_init(void);
/* Without the lock. */
void np_bins_exit(void);

#endif
