/* SPDX-License-Identifier: GPL-2.0 */
/* What a set has counted on one CPU, or for its one thread. */
#ifndef _NMIPROF_PERFCTR_CPU_COUNTS_H
#define _NMIPROF_PERFCTR_CPU_COUNTS_H

#include <linux/percpu.h>
#include <linux/seqlock.h>

#include "perfctr/backend/pmu_backend.h"
#include "perfctr/set/set.h"

/**
 * struct np_cpu_counts - the sums of one set on one CPU
 * @set: its owner
 * @seq: lets other CPUs read the sums
 * @cpu: where it is counting, or -1
 * @suspended: np_set.suspended, as it was when counting last started
 * @resting: and so for np_set.resting
 * @placement: on the pmu source, the counters that it had last
 * @time: TSC ticks up to @time_start
 * @time_start: the last reading of the TSC
 * @migrations: the one count that other CPUs add to
 * @events: one for each slot
 *
 * Only @cpu writes to it, with interrupts off, until the set is stopped.
 */
struct np_cpu_counts {
	struct np_set *set;
	seqcount_t seq;
	int cpu;
	bool suspended;
	u32 resting;
	struct np_placement placement;
	u64 time;
	u64 time_start;
	atomic64_t migrations;
	struct np_count events[];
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

static inline struct np_cpu_counts *np_cpu_counts_of(const struct np_set *set,
						     int cpu)
{
	return set->thread_counts ?: per_cpu_ptr(set->cpu_counts, cpu);
}

size_t np_set_counts_size(const struct np_set *set);
int np_set_counts_alloc(struct np_set *set);
void np_set_counts_zero(struct np_set *set);
void np_set_counts_free(struct np_set *set);

/*
 * These act on this CPU, with interrupts off; @task is the one that it runs.
 * np_cpu_counts_start() leaves the counters in @busy as they are.
 */
void np_cpu_counts_start(struct np_cpu_counts *counts, struct task_struct *task,
			 unsigned long busy);
void np_cpu_counts_fold(struct np_cpu_counts *counts, struct task_struct *task);
void np_cpu_counts_stop(struct np_cpu_counts *counts, struct task_struct *task);

/* What has been folded so far; see np_cpus_fold(). */
struct np_reading np_cpu_counts_read(const struct np_cpu_counts *counts,
				     unsigned int slot);
struct np_reading np_set_counts_total(const struct np_set *set,
				      unsigned int slot);
u64 np_set_counts_tsc(const struct np_set *set);

#endif
