/* SPDX-License-Identifier: GPL-2.0 */
/* What the counting consumer needs of x86 besides its counters. */
#ifndef _NMIPROF_COUNTING_H
#define _NMIPROF_COUNTING_H

#include <linux/mm_types.h>
#include <linux/timex.h>

#include <asm/processor.h>

/* np_tsc() counts cycles at a nominal rate, and user mode can read it too. */
#define NP_HAVE_TSC true
/* A kprobe on a function's entry can send the call to a module's function. */
#define NP_CAN_DIVERT 1

static inline u64 np_tsc(void)
{
	return get_cycles();
}

static inline unsigned int np_tsc_khz(void)
{
	return tsc_khz;
}

static inline const char *np_cpu_name(void)
{
	return boot_cpu_data.x86_model_id;
}

/* The kernel goes by this count whenever it loads an address space. */
static inline void np_rdpmc_get(struct mm_struct *mm)
{
	atomic_inc(&mm->context.perf_rdpmc_allowed);
}

static inline void np_rdpmc_put(struct mm_struct *mm)
{
	atomic_dec(&mm->context.perf_rdpmc_allowed);
}

/*
 * After np_rdpmc_get() on the current address space, brings that into effect.
 * Returns whether RDPMC now works there on every CPU.  Sleeps.
 */
bool np_rdpmc_apply(void);

/*
 * The first time that a CPU lets a task use RDPMC after perf has had its
 * counters, the kernel zeroes them.  This has it happen now, before they are
 * programmed.  Sleeps.
 */
void np_rdpmc_scrub(void);

#endif
