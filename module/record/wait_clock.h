/* SPDX-License-Identifier: GPL-2.0 */
/* What waits.c and wait_sweep.c share. */
#ifndef _NMIPROF_WAIT_CLOCK_H
#define _NMIPROF_WAIT_CLOCK_H

#include <linux/sched/clock.h>

#include "record/sleeper.h"
#include "record/threads.h"

/**
 * struct waits_cpu - one CPU's part
 * @waits: the whole
 * @running: current's entry, or NULL
 * @random: the state of the choice of moments
 * @debtor: the task that @work is to take the user stack of
 * @work: runs as soon as that is current
 * @samples: for that stack
 * @nr_kernel: frames in @kernel
 * @kernel: their kernel stack
 */
struct waits_cpu {
	struct np_waits *waits;
	struct np_thread *running;
	u32 random;
	struct task_struct *debtor;
	struct irq_work work;
	struct np_owed samples[2];
	unsigned int nr_kernel;
	unsigned long kernel[NP_STREAM_MAX_DEPTH];
};

/**
 * struct np_waits - those of a session
 * @cpu: each CPU's part
 * @threads: the targets
 * @event: what the samples are of
 * @verdict: see np_waits_watcher()
 * @listener: its argument
 * @period: in nanoseconds
 * @with_idle: long light sleeps, and those of kernel threads, count too
 * @targets_may_change: as np_targets_may_change() says
 * @stopped: and time stands at @stop_ns
 * @stop_ns: see @stopped
 * @next_swept: where in @threads the sweep goes on
 * @sleeper: the sweep's scratch space
 */
struct np_waits {
	struct waits_cpu __percpu *cpu;
	struct np_threads *threads;
	const struct np_sampled_event *event;
	np_verdict_fn *verdict;
	void *listener;
	u32 period;
	bool with_idle;
	bool targets_may_change;
	bool stopped;
	u64 stop_ns;
	unsigned int next_swept;
	struct np_sleeper sleeper;
};

static __always_inline u64 read_clock(const struct np_waits *waits)
{
	/* Pairs with np_waits_stop(). */
	return unlikely(smp_load_acquire(&waits->stopped)) ? waits->stop_ns :
							     local_clock();
}

/* CPUs' clocks may differ a little, so a difference may be below 0. */
static __always_inline u64 time_from(u64 then, u64 now)
{
	return max_t(s64, now - then, 0);
}

static inline struct np_owed *owed_in(struct np_owed *owed,
				      enum np_thread_state state)
{
	return &owed[state - NP_STATE_RUNNABLE];
}

static __always_inline bool is_due(const struct np_thread *thread, u64 now)
{
	return (s64)(now - thread->ran_ns - READ_ONCE(thread->due)) >= 0;
}

static __always_inline bool is_owed(const struct np_thread *thread)
{
	return READ_ONCE(thread->owed[0].periods) |
	       READ_ONCE(thread->owed[1].periods);
}

/* Adds the wait so far to what is owed.  The thread's lock is held. */
void np_count_wait(struct np_waits *waits, struct np_thread *thread,
		   enum np_thread_state state, u64 now);
struct np_wall_sample np_owed_sample(const struct np_owed *owed,
				     enum np_thread_state state);
/* Returns once the stacks that switches have asked for are taken. */
void np_waits_finish_interrupts(struct np_waits *waits);

#endif
