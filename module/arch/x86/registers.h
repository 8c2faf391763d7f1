/* SPDX-License-Identifier: GPL-2.0 */
/* The x86 counters as registers: what intel.c and amd.c tell the rest. */
#ifndef _NMIPROF_X86_REGISTERS_H
#define _NMIPROF_X86_REGISTERS_H

#include <linux/bits.h>

#include "arch/pmu.h"

/* The event select, as Intel and AMD both lay it out. */
#define SELECT_EVENT GENMASK_ULL(7, 0)
#define SELECT_UNIT_MASK GENMASK_ULL(15, 8)
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_EDGE BIT_ULL(18)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_INVERT BIT_ULL(23)
#define SELECT_COUNTER_MASK GENMASK_ULL(31, 24)
/* AMD only.  Intel has bits here that confine an event to transactions. */
#define SELECT_EVENT_HIGH GENMASK_ULL(35, 32)

/* The bits that say what is counted, and those that say how. */
#define SELECT_WHAT                                                      \
	(SELECT_EVENT | SELECT_UNIT_MASK | SELECT_EDGE | SELECT_INVERT | \
	 SELECT_COUNTER_MASK)
#define SELECT_HOW \
	(SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE)

/* Intel's fixed counters share one register, with four bits each. */
#define FIXED_CONTROL_MSR 0x38d
#define FIXED_BITS 4
#define FIXED_KERNEL BIT_ULL(0)
#define FIXED_USER BIT_ULL(1)
#define FIXED_INTERRUPT BIT_ULL(3)
/* Their first bit in the global registers. */
#define FIXED_GLOBAL_SHIFT 32

/**
 * struct np_x86_pmu - one model's registers
 * @select_msr: of each general counter
 * @counter_msr: of each counter
 * @global_control_msr: or 0 if there is none
 * @status_clear_msr: or 0 if there is none
 * @global_bits: all our counters, as those two registers name them
 * @raw_bits: what a raw event code may set
 * @unusable: counters that an erratum rules out
 * @min_period: the least with which a counter may be loaded
 * @slow_nmi: the NMI may come well after the overflow can be seen
 * @doubt: see np_pmu_doubt()
 * @generic: gives the code of a PERF_COUNT_HW_* event; fails as np_pmu_encode()
 * @translate: optional; see np_pmu_translate()
 * @place: adjusts the counters for a code, or says why it cannot be counted
 * @is_shared: optional; whether a code counts for more than one core
 */
struct np_x86_pmu {
	u32 select_msr[NP_PMU_MAX_COUNTERS];
	u32 counter_msr[NP_PMU_MAX_COUNTERS];
	u32 global_control_msr;
	u32 status_clear_msr;
	u64 global_bits;
	u64 raw_bits;
	unsigned long unusable;
	u32 min_period;
	bool slow_nmi;
	const char *doubt;
	int (*generic)(u64 id, u64 *select);
	u64 (*translate)(u64 config);
	const char *(*place)(struct np_pmu_code *code);
	bool (*is_shared)(u64 select);
};

extern struct np_x86_pmu np_x86_pmu;

/* Each fills in np_x86_pmu and np_pmu_info, if it knows this CPU. */
void np_intel_detect(void);
void np_amd_detect(void);

/* model.c: refuses if there are no counters. */
int np_pmu_require(struct np_error *why);

/* counters.c.  These act on this CPU, with interrupts off. */
void np_counters_enable(void);
void np_counters_disable(unsigned long ours);
void np_counters_retire(void);
void np_counters_suspend(void);
void np_counters_resume(unsigned long sampling);
unsigned long np_counters_found_running(void);

int np_counters_register_nmi(void);
void np_counters_unregister_nmi(void);

/* reserve.c */
bool np_registers_reserve(void);
void np_registers_release(void);
/* This CPU's counters that are stopped, and keep what is written to them. */
unsigned long np_counters_working(unsigned long running);
bool np_counters_present(void);

#endif
