/* SPDX-License-Identifier: GPL-2.0 */
/* What lies between a sampler and the four sources.  Not for consumers. */
#ifndef _NMIPROF_SOURCE_H
#define _NMIPROF_SOURCE_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/workqueue.h>

#include "arch/pmu.h"
#include "core/random.h"
#include "sampler/sampler.h"

/**
 * struct np_rate_limit - keeps one CPU's samples from stalling it
 * @countdown: samples until the next goes through np_limit_sample()
 * @samples: those since the last check
 * @back_to_back: those of them that came when the next was already due
 * @stretch: how many periods pass for each sample taken
 * @cost_ns: what the consumer spends on a sample
 * @back_to_back_ns: the gap at which samples were last seen to leave no room
 * @checked_ns: when the last check was, moved on by the pauses since
 * @paused_ns: when the last pause began
 */
struct np_rate_limit {
	unsigned int countdown;
	unsigned int samples;
	unsigned int back_to_back;
	unsigned int stretch;
	u32 cost_ns;
	u32 back_to_back_ns;
	u64 checked_ns;
	u64 paused_ns;
};

/**
 * struct np_software_run - samples in interrupts, with no progress between them
 * @ip: the instruction that they found waiting
 * @samples: how many
 * @began_ns: when the first was
 * @rest_until_ns: before this, interrupts take no samples
 */
struct np_software_run {
	unsigned long ip;
	unsigned int samples;
	u64 began_ns;
	u64 rest_until_ns;
};

/**
 * struct np_sampler_cpu - one sampler on one CPU
 * @sampler: the whole
 * @period: the sampler's period, times @limit.stretch
 * @random: the state of the jitter
 * @limit: see limit.c
 * @cpu: the CPU that is sampled
 * @claimed: the source has what it needs here
 * @started: the source is set up here.  Only this CPU changes the next three
 * @paused: the consumer's wish
 * @live: @started, as far as pausing and resuming may rely on it
 * @sampling: @live, and not @paused
 * @pmu: the state of the pmu source; @left is what a counter could not hold
 * @perf: the state of the perf source
 * @software: the same for a software event; @left is of its period, and
 *	@renew_work replaces an event whose CPU has been offline
 * @clock: the state of the timer and nmi sources
 */
struct np_sampler_cpu {
	struct np_sampler *sampler;
	u64 period;
	u32 random;
	struct np_rate_limit limit;
	unsigned int cpu;
	bool claimed;
	bool started;
	bool paused;
	bool live;
	bool sampling;
	union {
		struct {
			struct np_overflow overflow;
			u64 left;
		} pmu;
		struct {
			struct perf_event *event;
			u64 count;
			u64 throttled_ns;
			struct irq_work pause_work;
			struct np_detail detail;
		} perf;
		struct {
			struct perf_event *event;
			u64 left;
			struct np_software_run run;
			struct work_struct renew_work;
			bool busy;
		} software;
		struct {
			struct hrtimer timer;
			unsigned int timer_cpu;
			s64 delay_ns;
			/* Of the period, when paused; below 0 if overdue. */
			s64 left_ns;
			ktime_t resumed;
			/* What the sender of an NMI leaves for its target. */
			atomic_t due;
			bool late;
		} clock;
	};
};

/**
 * struct np_source - a way to interrupt a CPU
 * @open: optional; claims what is machine-wide
 * @close: undoes @open
 * @claim: optional; takes what one CPU needs, from open until close
 * @unclaim: optional; undoes @claim
 * @start: sets one CPU up, paused
 * @stop: optional; undoes @start on a paused CPU, and waits for a sample in
 *	progress
 * @misplaced: optional; whether hotplug calls for a new @stop and @start
 * @pause: keeps what is left of the period
 * @resume: goes on with it
 *
 * The last two run on the CPU concerned, with interrupts off.  The others may
 * sleep.  Those for one CPU run on any, with the hotplug lock held, so they must
 * not change a static key.
 */
struct np_source {
	int (*open)(struct np_sampler *sampler, struct np_error *why);
	void (*close)(struct np_sampler *sampler);
	int (*claim)(struct np_sampler_cpu *state, struct np_error *why);
	void (*unclaim)(struct np_sampler_cpu *state);
	int (*start)(struct np_sampler_cpu *state, struct np_error *why);
	void (*stop)(struct np_sampler_cpu *state);
	bool (*misplaced)(struct np_sampler_cpu *state);
	void (*pause)(struct np_sampler_cpu *state);
	void (*resume)(struct np_sampler_cpu *state);
};

extern const struct np_source np_source_pmu, np_source_perf, np_source_software;
extern const struct np_source np_source_nmi, np_source_timer;

/* The online CPUs, less one that is on its way down. */
extern struct cpumask np_cpus_up;

static inline bool np_sampler_wants_cpu(const struct np_sampler *sampler,
					unsigned int cpu)
{
	return !sampler->cpus || cpumask_test_cpu(cpu, sampler->cpus);
}

/* source.c */
int np_sampler_attach(struct np_sampler *sampler, enum np_source_id source,
		      struct np_error *why);
void np_sampler_detach(struct np_sampler *sampler);

/* cpus.c */
int np_hotplug_init(void);
int np_sampler_start_cpu(struct np_sampler *sampler, unsigned int cpu,
			 struct np_error *why);
void np_sampler_stop_cpu(struct np_sampler *sampler, unsigned int cpu);
void np_sampler_unclaim_cpu(struct np_sampler *sampler, unsigned int cpu);
int np_sampler_enlist(struct np_sampler *sampler, struct np_error *why);
void np_sampler_delist(struct np_sampler *sampler);

/* trial.c */
void np_trials_init(void);
int np_trial_run(struct np_trial *result, enum np_source_id source,
		 struct np_error *why);
/* Valid while there is a hold on the counters. */
const struct np_trial *np_trial_of_counters(void);

/* perf.c */
unsigned int np_perf_measure_khz(struct np_sampler_cpu *state);

/* limit.c */
void np_limit_init(struct np_sampler_cpu *state);
void np_limit_sample(struct np_sampler_cpu *state, struct pt_regs *regs,
		     bool late);
void np_limit_no_sample(struct np_sampler_cpu *state);
void np_limit_pause(struct np_sampler_cpu *state);
void np_limit_resume(struct np_sampler_cpu *state);

/* NMI context. */
static inline void np_limit_back_to_back(struct np_sampler_cpu *state)
{
	state->limit.back_to_back++;
}

/* timer.c, also for the nmi source, whose timer runs on another CPU. */
void np_clock_init(struct np_sampler_cpu *state, unsigned int timer_cpu,
		   enum hrtimer_restart (*function)(struct hrtimer *));
/* These two act on the timer's CPU. */
void np_clock_pause(struct np_sampler_cpu *state);
void np_clock_resume(struct np_sampler_cpu *state);
void np_clock_stop(struct np_sampler_cpu *state);
bool np_clock_advance(struct np_sampler_cpu *state, unsigned int *overruns);
void np_clock_sample(struct np_sampler_cpu *state, struct pt_regs *regs,
		     bool late, unsigned int overruns);
enum hrtimer_restart np_timer_fired(struct hrtimer *timer);

/* NMI context.  Whether @event is to be sampled in the mode of @regs. */
static inline bool np_event_has_mode(const struct np_event *event,
				     struct pt_regs *regs)
{
	return user_mode(regs) || np_found_guest() ? event->user :
						     event->kernel;
}

/* NMI context.  Hands a sample to the consumer. */
static __always_inline void np_deliver(struct np_sampler_cpu *state,
				       struct pt_regs *regs, bool late)
{
	if (likely(--state->limit.countdown))
		state->sampler->ops->sample(state->sampler, regs, late);
	else
		np_limit_sample(state, regs, late);
}

/*
 * NMI context.  The distance to the next sample is spread evenly over a whole
 * period, so where it falls in a load of that period owes nothing to the last.
 */
static __always_inline u64 np_next_period(struct np_sampler_cpu *state)
{
	u64 period = READ_ONCE(state->period);

	return period - period / 2 + np_random_below(&state->random, period);
}

#endif
