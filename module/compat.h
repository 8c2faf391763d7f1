/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Differences between kernels.  The rest of the module is written for the
 * newest one.  features.h comes from the trial compilations in probes/.
 */
#ifndef _NMIPROF_COMPAT_H
#define _NMIPROF_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/profile.h>

#include "features.h"

/* hrtimer_setup() came in 6.13, and hrtimer_init() went in 6.15. */
#ifndef HAVE_HRTIMER_SETUP
static inline void
hrtimer_setup(struct hrtimer *timer,
	      enum hrtimer_restart (*function)(struct hrtimer *),
	      clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

static inline bool np_kernel_owns_proc_profile(void)
{
#ifdef CONFIG_PROFILING
	return prof_on;
#else
	return false;
#endif
}

#endif
