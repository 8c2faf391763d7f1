/* SPDX-License-Identifier: GPL-2.0 */
/* What a set has counted on one CPU, or for its one thread. */
#ifndef _NMIPROF_PERFCTR_TALLY_H
#define _NMIPROF_PERFCTR_TALLY_H

#include <linux/percpu.h>
#include <linux/seqlock.h>

#include "perfctr/set.h"

/**
 * struct np_count - one event of a tally
 * @sum: events up to the reading @start
 * @start: the last reading
 * @lost: TSC ticks of the tally's time for which it had no counter
 * @lost_start: on the perf source, the last reading of the time without one
 * @ran_start: and of the time with one
 * @counter: on the pmu source, its counter; else NP_NO_COUNTER
 */
struct np_count {
	u64 sum;
	u64 start;
	u64 lost;
	u64 lost_start;
	u64 ran_start;
	int counter;
};

/**
 * struct np_tally - the sums of one set on one CPU
 * @set: its owner
 * @seq: lets other CPUs read the sums
 * @cpu: where it is counting, or -1
 * @suspended: np_set.suspended, as it was when counting last started
 * @layout: the state of the counters for which they were chosen; see bank.c
 * @counters: a bit for each one that it uses
 * @time: TSC ticks up to @time_start
 * @time_start: the last reading of the TSC
 * @migrations: the one count that other CPUs add to
 * @counts: one for each slot
 *
 * Only @cpu writes to it, with interrupts off, until the set is stopped.
 */
struct np_tally {
	struct np_set *set;
	seqcount_t seq;
	int cpu;
	bool suspended;
	u64 layout;
	unsigned long counters;
	u64 time;
	u64 time_start;
	atomic64_t migrations;
	struct np_count counts[];
};

/* A count, the time that it stands for, and how much of that it missed. */
struct np_reading {
	u64 count;
	u64 time;
	u64 lost;
};

/**
 * struct np_software - a CPU's software counters, which the hooks keep running
 * @switches: context switches
 * @fault_base: plus the faults of the task on the CPU, its page faults
 */
struct np_software {
	u64 switches;
	unsigned long fault_base;
};

DECLARE_PER_CPU(struct np_software, np_software);

static inline unsigned long np_task_faults(const struct task_struct *task)
{
	return task->min_flt + task->maj_flt;
}

static inline struct np_tally *np_tally_of(const struct np_set *set, int cpu)
{
	return set->tally ?: per_cpu_ptr(set->tallies, cpu);
}

size_t np_tallies_size(const struct np_set *set);
int np_tallies_alloc(struct np_set *set);
void np_tallies_zero(struct np_set *set);
void np_tallies_free(struct np_set *set);

/*
 * These act on this CPU, with interrupts off; @task is the one that it runs.
 * np_tally_start() leaves the counters in @busy as they are.
 */
void np_tally_start(struct np_tally *tally, struct task_struct *task,
		    unsigned long busy);
void np_tally_fold(struct np_tally *tally, struct task_struct *task);
void np_tally_stop(struct np_tally *tally, struct task_struct *task);

/* What has been folded so far; see np_cpus_fold(). */
struct np_reading np_tally_read(const struct np_tally *tally,
				unsigned int slot);
struct np_reading np_tallies_total(const struct np_set *set, unsigned int slot);
u64 np_tallies_tsc(const struct np_set *set);

#endif
