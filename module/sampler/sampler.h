/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler delivers the samples of one event to one consumer.  Any number
 * run at once.  It goes through open, then start and stop any number of times,
 * then close.  All four sleep, and the consumer serialises them.
 */
#ifndef _NMIPROF_SAMPLER_H
#define _NMIPROF_SAMPLER_H

#include <linux/cpumask.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "pmu/hardware.h"

struct np_sampler;
struct np_sampler_cpu;
struct np_source;
struct perf_branch_entry;
struct perf_event;
struct pt_regs;

/* Why a sample that was due was never taken. */
enum np_miss {
	/* The timer was held up for a whole period, so this is also late. */
	NP_MISS_OVERRUN,
	/* The rate limit lengthened the period. */
	NP_MISS_THROTTLED,
};

/*
 * The callbacks run in NMI or hard interrupt context, on the CPU that was
 * sampled, with current as the task that was sampled.  Those of one sampler
 * never nest, but an NMI of one sampler can interrupt the timer of another.
 *
 * For a software event they run where it happened, with interrupts off and any
 * lock held, and may do only what they could in an NMI.  Such a sampler needs
 * @wants_current, which says whether the event is to count at all.
 */
struct np_sampler_ops {
	void (*sample)(struct np_sampler *sampler, struct pt_regs *regs,
		       bool late);
	void (*missed)(struct np_sampler *sampler, enum np_miss cause,
		       unsigned int count);
	bool (*wants_current)(struct np_sampler *sampler);
};

#define NP_MAX_BRANCHES 32

/**
 * struct np_detail - what a precise sample, or one with branches, has besides
 * @exact: gives a precise sample's address and mode, and nothing else; or NULL.
 *	The callback's own registers are those of the interrupt, which came later
 * @branches: the last that were taken, of either mode whatever the event's is
 * @nr_branches: up to NP_MAX_BRANCHES
 */
struct np_detail {
	struct pt_regs *exact;
	const struct perf_branch_entry *branches;
	unsigned int nr_branches;
};

/**
 * struct np_trial - what a short run showed of a source on this machine
 * @cost_ns: the time that an interrupt takes from the interrupted code
 * @delay_ns: how long after its expiry a timer normally fires
 * @khz: cycles in a millisecond
 */
struct np_trial {
	u32 cost_ns;
	u32 delay_ns;
	unsigned int khz;
};

/**
 * struct np_sampler - a stream of samples
 * @ops: set by the consumer before open
 * @hold: the consumer sets @hold.owner, and maybe @hold.discreet, before open
 * @cpus: set by the consumer, and changed only while closed or stopped; NULL
 *	for all
 * @gated: set before open, to have every CPU paused until it is resumed.  Open
 *	clears it for a software event
 * @on_perf: set before open, if only the perf source will do
 * @branches: set before open, with @on_perf, to get branch stacks
 * @max_hz: set before open: a lower ceiling for the rate limit, or 0
 * @source: the source in use.  This and the next six are set by open
 * @event: the event in use
 * @period: the mean distance between samples: in nanoseconds if
 *	np_sampler_is_clock(), else in events
 * @event_period: the same in events, as a request would give it
 * @hz: the rate that @period gives on a busy CPU; nominal except for cycles,
 *	and 0 for a software event
 * @khz: the cycles in a millisecond that relate a period to a rate
 * @reason: why this source, and not the ones that were passed over
 *
 * The remaining fields are private to module/sampler/.
 */
struct np_sampler {
	const struct np_sampler_ops *ops;
	struct np_hold hold;
	const struct cpumask *cpus;
	bool gated;
	bool on_perf;
	bool branches;
	unsigned int max_hz;

	enum np_source_id source;
	struct np_event event;
	u64 period;
	u64 event_period;
	unsigned int hz;
	unsigned int khz;
	struct np_error reason;

	const struct np_source *driver;
	struct np_sampler_cpu __percpu *cpu;
	struct list_head node;
	struct list_head nmi_node;
	struct np_trial trial;
	unsigned int counter;
	u64 select;
	struct perf_event *key_holder;
	bool running;
};

/* Chooses the source and claims a counter.  Takes no samples yet. */
int np_sampler_open(struct np_sampler *sampler,
		    const struct np_request *request, struct np_error *why);
int np_sampler_start(struct np_sampler *sampler, struct np_error *why);
/* On return no callback is running, and none will. */
void np_sampler_stop(struct np_sampler *sampler);
/* Stops first if need be.  The results of open stay readable. */
void np_sampler_close(struct np_sampler *sampler);

/*
 * These act on this CPU, with interrupts off, at any time from open to close but
 * not in a callback.  The run queue may be locked.  A CPU keeps its last wish
 * across start, stop, hotplug and suspend.  While it is paused its period stands
 * still and it is not interrupted, but for an NMI that was already on its way.
 */
void np_sampler_pause(struct np_sampler *sampler);
void np_sampler_resume(struct np_sampler *sampler);

static inline bool np_sampler_is_clock(const struct np_sampler *sampler)
{
	return sampler->source == NP_SOURCE_NMI ||
	       sampler->source == NP_SOURCE_TIMER;
}

static inline bool np_sampler_has_detail(const struct np_sampler *sampler)
{
	return sampler->branches || sampler->event.precise;
}

/* In a callback of such a sampler. */
const struct np_detail *np_sampler_detail(const struct np_sampler *sampler);

/* In a callback: whether the interrupt found this CPU with nothing to do. */
static inline bool np_found_idle(void)
{
	return is_idle_task(current) && !in_serving_softirq() &&
	       hardirq_count() <= HARDIRQ_OFFSET;
}

/*
 * In a callback: whether the interrupt ended a KVM guest's run.  The registers
 * then point into KVM, which did not spend that time.
 */
static inline bool np_found_guest(void)
{
	return current->flags & PF_VCPU;
}

int np_samplers_init(void);
void np_samplers_exit(void);

#endif
