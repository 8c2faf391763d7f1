/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters that we program ourselves.  Only x86 has them; elsewhere
 * np_pmu_info.nr is 0, and nobody ever holds NP_SOURCE_PMU.
 *
 * Counters are numbered from 0, general ones first and then Intel's fixed
 * ones.  A sampler claims one number on every CPU.  The rest are free for the
 * counting consumer to use as it likes, CPU by CPU, until a sampler asks for
 * one.  Using or claiming a counter needs a hold on NP_SOURCE_PMU.
 */
#ifndef _NMIPROF_PMU_H
#define _NMIPROF_PMU_H

#include <linux/types.h>

struct np_error;
struct np_event;
struct pt_regs;

#define NP_PMU_MAX_COUNTERS 16
/* Intel's counters take 32 bits in a write, and extend the sign. */
#define NP_PMU_MAX_PERIOD 0x7fffffffU

/**
 * struct np_pmu_info - the counters of this machine, fixed at load
 * @name: such as "Intel architectural v2", or "none"
 * @nr: all counters
 * @nr_general: those that take any event
 * @mask: the bits that a counter holds
 * @rdpmc: each counter's operand for RDPMC
 */
struct np_pmu_info {
	char name[32];
	unsigned int nr;
	unsigned int nr_general;
	u64 mask;
	u32 rdpmc[NP_PMU_MAX_COUNTERS];
};

extern struct np_pmu_info np_pmu_info;

/**
 * struct np_pmu_code - an event in the terms of this CPU
 * @select: equal for events that count the same thing; never 0
 * @counters: a bit for each counter that can count it
 */
struct np_pmu_code {
	u64 select;
	unsigned long counters;
};

/* ENOENT: the CPU says it lacks the event.  EOPNOTSUPP: perf may yet do it. */
int np_pmu_encode(struct np_pmu_code *code, const struct np_event *event,
		  struct np_error *why);

/* A raw code that only names a fixed counter, as the event that it counts. */
u64 np_pmu_translate(u64 config);

/* Whether a raw code may count what other threads or cores do. */
bool np_pmu_raw_sees_others(u64 config);

/**
 * struct np_overflow - receives a counter's interrupts
 * @handler: runs in NMI context.  Returns the events from this overflow to the
 *	next, or 0 to let the counter run on without being rewritten
 * @back_to_back: runs in NMI context, after @handler, if that many had already gone by
 */
struct np_overflow {
	u32 (*handler)(struct np_overflow *overflow, struct pt_regs *regs);
	void (*back_to_back)(struct np_overflow *overflow);
};

/*
 * These act on this CPU, with interrupts off.
 *
 * np_pmu_count() makes a counter count @select from whatever value it holds,
 * and touches no register if it does so already.  np_pmu_arm() loads it to
 * overflow after @period events.  Either replaces what the counter did before.
 * After np_pmu_count() or np_pmu_stop(), an earlier handler is not called.
 * np_pmu_reselect() changes only what an armed counter counts.  With a @select
 * of 0, there or in np_pmu_arm(), it stands still.
 */
void np_pmu_count(unsigned int counter, u64 select);
void np_pmu_arm(unsigned int counter, u64 select, u32 period,
		struct np_overflow *overflow);
void np_pmu_reselect(unsigned int counter, u64 select);
void np_pmu_stop(unsigned int counter);
u64 np_pmu_read(unsigned int counter);

/**
 * struct np_counting_client - the counting consumer
 * @vacate: fold the counts and stop using this CPU's counters
 * @occupy: use those of this CPU's counters that are in @free
 *
 * Both run on the CPU concerned with interrupts off.  Each CPU starts vacant.
 * It is occupied on registration, when it comes online and on resume, and
 * vacated for the reverse; and it is vacated and occupied again whenever a
 * sampler claims or returns a counter.  Values do not survive a vacancy.
 */
struct np_counting_client {
	void (*vacate)(void);
	void (*occupy)(unsigned long free);
};

/* There is one client at most; NULL removes it.  Sleeps. */
void np_pmu_set_counting_client(const struct np_counting_client *client);

/* A bit for each counter that no sampler has claimed. */
unsigned long np_pmu_free_counters(void);

/* For pmu/hardware.c and module/sampler/.  These sleep. */
int np_pmu_reserve(struct np_error *why);
void np_pmu_release(void);
int np_pmu_claim(const struct np_pmu_code *code, struct np_error *why);
void np_pmu_unclaim(unsigned int counter);
/* Why these counters are better left to the kernel's driver, or NULL. */
const char *np_pmu_doubt(void);
/* Nominal cycles in a millisecond, or 0 if they must be measured. */
unsigned int np_pmu_khz(void);

/* For module/sampler/ alone: this CPU comes or goes.  Interrupts are off. */
void np_pmu_cpu_up(void);
void np_pmu_cpu_down(void);

void np_pmu_init(void);

#endif
