/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/x86/counting.h.  Here nanoseconds stand in for the TSC. */
#ifndef _NMIPROF_COUNTING_H
#define _NMIPROF_COUNTING_H

#include <linux/sched/clock.h>
#include <linux/utsname.h>

struct mm_struct;

#define NP_HAVE_TSC false
#define NP_CAN_DIVERT IS_ENABLED(CONFIG_ARM64)

static inline u64 np_tsc(void)
{
	return local_clock();
}

static inline unsigned int np_tsc_khz(void)
{
	return NSEC_PER_MSEC;
}

static inline const char *np_cpu_name(void)
{
	return init_utsname()->machine;
}

static inline void np_rdpmc_get(struct mm_struct *mm)
{
}

static inline void np_rdpmc_put(struct mm_struct *mm)
{
}

static inline bool np_rdpmc_apply(void)
{
	return false;
}

#endif
